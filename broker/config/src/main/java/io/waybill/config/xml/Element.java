package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.Finding;
import io.waybill.config.settings.SettingText;
import io.waybill.config.settings.SettingVerdict;
import io.waybill.config.settings.SourceLine;
import io.waybill.config.tree.ConfigNode;
import io.waybill.config.tree.Scalar;
import io.waybill.core.text.Units;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An element of activemq.xml, and the verdicts on it so far. Taking an attribute's value counts as applying it, so no
 * list of supported settings can fall out of step with the code: {@link UnusedSettings} judges whatever nobody took.
 */
final class Element {

    private final SourceLine place;
    private final String name;
    private final Map<String, SettingText> attributes;
    private final List<Element> children;
    private final String text;
    private final Placeholders placeholders;

    private final Map<String, Finding> attributeVerdicts = new HashMap<>();
    private final List<Finding> remarks = new ArrayList<>();
    private @Nullable Finding verdict;
    private boolean expected;

    Element(Tag tag, Map<String, SettingText> attributes, List<Element> children, Placeholders placeholders) {
        this.place = tag.place();
        this.name = tag.name();
        this.text = tag.text();
        this.attributes = attributes;
        this.children = children;
        this.placeholders = placeholders;
    }

    SourceLine place() {
        return place;
    }

    String name() {
        return name;
    }

    String text() {
        return text;
    }

    Set<String> attributeNames() {
        return attributes.keySet();
    }

    /** As it is written, and empty if it is absent. */
    String attribute(String attribute) {
        SettingText raw = attributes.get(attribute);
        return raw == null ? "" : raw.value().strip();
    }

    /** Whether it has an attribute or a child of this name. */
    boolean sets(String setting) {
        return attributes.containsKey(setting) || children.stream().anyMatch(child -> child.name.equals(setting));
    }

    List<Element> children() {
        return children;
    }

    List<Element> children(String childName) {
        List<Element> found =
                children.stream().filter(child -> child.name.equals(childName)).toList();
        found.forEach(child -> child.expected = true);
        return found;
    }

    /** The elements at a path of names such as {@code a/b}, in the file's order. */
    List<Element> at(String path) {
        List<Element> found = List.of(this);
        for (String step : path.split("/", -1)) {
            found = found.stream().flatMap(each -> each.children(step).stream()).toList();
        }
        return found;
    }

    Optional<Element> last(String path) {
        return at(path).stream().reduce((earlier, later) -> later);
    }

    /** This element and all below it, in the file's order. */
    Stream<Element> tree() {
        return Stream.concat(Stream.of(this), children.stream().flatMap(Element::tree));
    }

    /** An attribute with its placeholders resolved, without a verdict. */
    Optional<SettingText> peek(String attribute) throws ConfigException {
        SettingText raw = attributes.get(attribute);
        return raw == null ? Optional.empty() : Optional.of(placeholders.resolve(raw));
    }

    /** A placeholder without a value refuses the attribute and gives nothing, so that a check can name them all. */
    Optional<SettingText> take(String attribute) {
        try {
            Optional<SettingText> value = peek(attribute);
            judge(attribute, SettingVerdict.APPLIED, "");
            return value;
        } catch (ConfigException unresolved) {
            refused(attribute, unresolved.reason());
            return Optional.empty();
        }
    }

    SettingText require(String attribute) throws ConfigException {
        SettingText raw = attributes.get(attribute);
        if (raw == null) {
            throw place.error(this + " needs the attribute " + attribute);
        }
        return take(attribute).orElse(raw);
    }

    boolean isTrue(String attribute, boolean whenAbsent) throws ConfigException {
        Optional<SettingText> value = take(attribute);
        if (value.isEmpty()) {
            return whenAbsent;
        }
        // Spring also reads 1 and 0.
        return value.get().value().matches("[01]")
                ? value.get().value().equals("1")
                : value.get().asBoolean();
    }

    int number(String attribute, int least, int whenAbsent) throws ConfigException {
        Optional<SettingText> value = take(attribute);
        return value.isPresent() ? value.get().asNumberFrom(least) : whenAbsent;
    }

    /** Milliseconds as a duration with its unit. Empty also for 0 or less, which is ActiveMQ's "never". */
    Optional<SettingText> millis(String attribute) throws ConfigException {
        Optional<SettingText> value = take(attribute);
        if (value.isEmpty() || value.get().value().matches("0+|-\\d+")) {
            return Optional.empty();
        }
        if (!value.get().value().matches("\\d+")) {
            throw value.get().mustBe("a whole number of milliseconds");
        }
        long millis = (long) Math.min(Double.parseDouble(value.get().value()), (double) SettingText.MAX_DURATION_MS);
        return Optional.of(value.get().with(Units.exactDuration(millis)));
    }

    /** A size. Empty also for 0 or less, which is ActiveMQ's "no limit". */
    Optional<SettingText> size(String attribute) throws ConfigException {
        Optional<SettingText> value = take(attribute);
        if (value.isEmpty() || value.get().value().matches("(0+|-\\d+)\\h*[a-zA-Z]*")) {
            return Optional.empty();
        }
        return Optional.of(value.get().with(Units.exactSize(value.get().asBytes())));
    }

    /** The absolute path that a Spring resource names. */
    Optional<SettingText> file(String attribute) throws ConfigException {
        Optional<SettingText> location = take(attribute);
        return location.isEmpty()
                ? location
                : Optional.of(
                        location.get().with(placeholders.locate(location.get()).toString()));
    }

    /** For the tree, which then never prints what the file itself did not spell out. */
    Optional<ConfigNode> secret(String attribute) {
        SettingText raw = attributes.get(attribute);
        if (raw == null) {
            return Optional.empty();
        }
        try {
            ConfigNode secret = placeholders.secret(raw);
            judge(attribute, SettingVerdict.APPLIED, "");
            return Optional.of(secret);
        } catch (ConfigException unresolved) {
            refused(attribute, unresolved.reason());
            return Optional.of(new Scalar(raw));
        }
    }

    /** Names the key of waybill.yaml that it became. Its attributes and children still need verdicts of their own. */
    void applied(String key) {
        judge(SettingVerdict.APPLIED, key);
    }

    /** This and the next two cover the element with all below it. */
    void notNeeded(String why) {
        judge(SettingVerdict.NOT_NEEDED, why);
    }

    void unsupported(String why) {
        judge(SettingVerdict.UNSUPPORTED, why);
    }

    void refused(String why) {
        judge(SettingVerdict.REFUSED, why);
    }

    /** This and the next three do nothing if the attribute is absent. */
    void applied(String attribute, String key) {
        judge(attribute, SettingVerdict.APPLIED, key);
    }

    void notNeeded(String attribute, String why) {
        judge(attribute, SettingVerdict.NOT_NEEDED, why);
    }

    void unsupported(String attribute, String why) {
        judge(attribute, SettingVerdict.UNSUPPORTED, why);
    }

    void refused(String attribute, String why) {
        judge(attribute, SettingVerdict.REFUSED, why);
    }

    /** A finding on a part of it that is neither attribute nor child, such as an option in a URI. */
    void remark(SourceLine at, SettingVerdict judged, String subject, String note) {
        remarks.add(new Finding(at, judged, subject, note));
    }

    void judge(SettingVerdict judged, String note) {
        verdict = stricter(verdict, new Finding(place, judged, toString(), note));
    }

    void judge(String attribute, SettingVerdict judged, String note) {
        SettingText raw = attributes.get(attribute);
        if (raw != null) {
            Finding finding = new Finding(raw.place(), judged, "<" + name + " " + attribute + ">", note);
            attributeVerdicts.put(attribute, stricter(attributeVerdicts.get(attribute), finding));
        }
    }

    /** Reading a value again must not take back a warning or a refusal. */
    private static Finding stricter(@Nullable Finding earlier, Finding later) {
        if (earlier == null) {
            return later;
        }
        int order = later.verdict().compareTo(earlier.verdict());
        return order > 0 || (order == 0 && earlier.note().isEmpty()) ? later : earlier;
    }

    Optional<Finding> verdict() {
        return Optional.ofNullable(verdict);
    }

    Optional<Finding> verdict(String attribute) {
        return Optional.ofNullable(attributeVerdicts.get(attribute));
    }

    List<Finding> remarks() {
        return remarks;
    }

    /** Whether a translator looked for an element of this name in this place. */
    boolean isExpected() {
        return expected;
    }

    /** Whether anything in it has a verdict. */
    boolean isTouched() {
        return tree().anyMatch(each -> each.verdict != null || !each.attributeVerdicts.isEmpty());
    }

    @Override
    public String toString() {
        String subject = attributes.containsKey("class") ? attribute("class") : attribute("resource");
        return subject.isEmpty() ? "<" + name + ">" : "<" + name + "> of " + subject;
    }
}
