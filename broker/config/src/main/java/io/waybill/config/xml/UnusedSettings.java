package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.Finding;
import io.waybill.config.settings.SettingText;
import io.waybill.config.settings.SettingVerdict;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Gives a verdict to all that no translator took, and collects every verdict, so that nothing is dropped in silence.
 */
final class UnusedSettings {

    static final String NO_EFFECT = "it has no effect";
    static final String GUARDS_ACCESS =
            "it is not supported, and a broker without it could let in clients that it keeps out; remove it to start all the same";
    static final String HOLDS_MESSAGES =
            "it is not supported, and a broker without it would not keep messages as it does; remove it to start all the same";

    /** They mean nothing themselves, so their contents are judged one by one. */
    private static final Set<String> WRAPPERS = Set.of(
            "plugins",
            "shutdownHooks",
            "networkConnectors",
            "persistenceAdapter",
            "persistenceFactory",
            "managementContext",
            "messageEvictionStrategy",
            "dispatchPolicy");

    /** Any other plugin may be a guard, for all that can be known without running it. */
    private static final Map<String, String> HARMLESS = Map.of(
            "loggingBrokerPlugin", "'waybill trace' shows what happens to each message",
            "traceBrokerPathPlugin", "'waybill where' shows a message's path",
            "runtimeConfigurationPlugin", "the file is not watched; 'waybill reload' or SIGHUP takes up a change",
            "destinationsPlugin",
                    "its file is not read; the store keeps every destination, and the key create makes them",
            "connectionDotFilePlugin", NO_EFFECT,
            "destinationDotFilePlugin", NO_EFFECT,
            "levelDB", "its messages are not read; 'waybill migrate' moves them from the running broker");

    private static final Set<String> GUARDS = Set.of("plugins", "messageAuthorizationPolicy");
    private static final Set<String> HOLDERS = Set.of(
            "persistenceAdapter", "persistenceFactory", "locker", "destinationInterceptors", "virtualDestinations");
    private static final Pattern SECURITY =
            Pattern.compile(".*(Authentication|[aA]uthorization)Plugin|messageAuthorizationPolicy");

    private final List<Finding> findings;

    UnusedSettings(List<Finding> findings) {
        this.findings = findings;
    }

    void judgeBroker(Element broker) {
        judgeParts(broker, false);
        Set<String> seen = new HashSet<>();
        for (Element child : broker.children()) {
            if (!seen.add(child.name()) && child.isTouched()) {
                findings.add(new Finding(
                        child.place(),
                        SettingVerdict.WARNING,
                        "a second " + child,
                        "it adds to the first, and does not replace it"));
            }
        }
    }

    /** For a top-level element that the broker does not refer to. */
    void judgeBeside(Element element) {
        if (element.name().equals("bean")
                && IgnorableSettings.reason("beans", element).isEmpty()) {
            element.unsupported("no bean is made or run");
        }
        judge("beans", element, false);
    }

    private void judge(String parent, Element element, boolean inGuard) {
        boolean isWrapper = WRAPPERS.contains(element.name())
                || (element.isExpected()
                        && !parent.equals("plugins")
                        && !element.name().equals("sslContext"));
        if (!isWrapper && !element.isTouched()) {
            judgeUnknown(parent, element, inGuard);
        }
        Optional<Finding> verdict = element.verdict();
        verdict.ifPresent(findings::add);
        if (verdict.isEmpty() || verdict.get().verdict() == SettingVerdict.APPLIED) {
            judgeParts(element, inGuard || isGuard(element));
        } else {
            findings.addAll(element.remarks().stream()
                    .filter(remark -> remark.verdict() != SettingVerdict.APPLIED)
                    .toList());
            if (verdict.get().verdict() != SettingVerdict.REFUSED) {
                refuseWhatHidesIn(element);
            }
        }
    }

    private void judgeParts(Element element, boolean inGuard) {
        for (String attribute : element.attributeNames()) {
            if (element.verdict(attribute).isEmpty()) {
                judgeUnknown(element, attribute, inGuard);
            }
            element.verdict(attribute).ifPresent(findings::add);
        }
        findings.addAll(element.remarks());
        if (!element.text().isEmpty()) {
            findings.add(
                    new Finding(element.place(), SettingVerdict.UNSUPPORTED, "the text inside " + element, NO_EFFECT));
        }
        for (Element child : element.children()) {
            judge(element.name(), child, inGuard);
        }
    }

    private static void judgeUnknown(String parent, Element element, boolean inGuard) {
        String name = element.name();
        Optional<String> ignorable = IgnorableSettings.reason(parent, element);
        if (ignorable.isPresent()) {
            element.notNeeded(ignorable.get());
        } else if (HARMLESS.containsKey(name)) {
            element.unsupported(HARMLESS.getOrDefault(name, NO_EFFECT));
        } else if (HOLDERS.contains(parent) || HOLDERS.contains(name)) {
            element.refused(HOLDS_MESSAGES);
        } else if (inGuard || GUARDS.contains(parent) || SECURITY.matcher(name).matches()) {
            element.refused(GUARDS_ACCESS);
        } else {
            element.unsupported(NO_EFFECT);
        }
    }

    private static void judgeUnknown(Element element, String attribute, boolean inGuard) {
        Optional<String> ignorable = IgnorableSettings.reason(element.name(), attribute, valueOf(element, attribute));
        if (ignorable.isPresent()) {
            element.notNeeded(attribute, ignorable.get());
        } else if (HOLDERS.contains(attribute)) {
            element.refused(attribute, HOLDS_MESSAGES);
        } else if (inGuard || GUARDS.contains(attribute)) {
            element.refused(attribute, GUARDS_ACCESS);
        } else {
            element.unsupported(attribute, adviceOn(attribute));
        }
    }

    private static String adviceOn(String attribute) {
        if (attribute.matches("advisory(For|When).*|sendAdvisoryIfNoConsumers")) {
            return "that advisory topic stays silent; 'waybill where' and the metrics tell the same";
        }
        return switch (attribute) {
            case "deleteAllMessagesOnStartup" -> "messages are kept; empty the data folder, or use 'waybill purge'";
            case "alwaysRetroactive" -> "only consumers that ask with ?consumer.retroactive=true get the history";
            case "rebalanceClusterClients" -> "no client is moved";
            default -> NO_EFFECT;
        };
    }

    private static String valueOf(Element element, String attribute) {
        try {
            return element.peek(attribute).map(SettingText::value).orElse("");
        } catch (ConfigException unresolved) {
            // Nothing uses the value, so it need not have one.
            return element.attribute(attribute);
        }
    }

    private static boolean isGuard(Element element) {
        return SECURITY.matcher(element.name()).matches() || element.name().equals("sslContext");
    }

    /** A guard or a JDBC store counts wherever it stands, so that a misplaced or misspelt wrapper hides nothing. */
    private void refuseWhatHidesIn(Element skipped) {
        for (Element inner : skipped.tree().toList()) {
            inner.attributeNames().stream()
                    .flatMap(attribute -> inner.verdict(attribute).stream())
                    .filter(finding -> finding.verdict() == SettingVerdict.REFUSED)
                    .forEach(findings::add);
            if (inner.equals(skipped)) {
                continue;
            }
            if (SECURITY.matcher(inner.name()).matches()) {
                findings.add(new Finding(inner.place(), SettingVerdict.REFUSED, inner.toString(), GUARDS_ACCESS));
            } else if (inner.name().equals("jdbcPersistenceAdapter")) {
                findings.add(new Finding(inner.place(), SettingVerdict.REFUSED, inner.toString(), HOLDS_MESSAGES));
            }
        }
    }
}
