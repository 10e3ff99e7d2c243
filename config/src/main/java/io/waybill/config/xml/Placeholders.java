package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.Place;
import io.waybill.config.settings.Settings;
import io.waybill.config.settings.Text;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * Resolves {@code ${name}} and {@code ${name:default}}. As in ActiveMQ's stock file, the file's own properties come
 * first, then system properties, then the environment.
 */
final class Placeholders {

    /** Ends definitions that refer to each other. */
    private static final int MAX_SUBSTITUTIONS = 64;

    private final Map<String, String> fixed = new HashMap<>();
    private final Map<String, String> defined = new HashMap<>();
    private final Map<String, String> fallbacks = new HashMap<>();

    Placeholders(Path confFolder, @Nullable Path dataFlag) {
        fixed.put("activemq.conf", confFolder.toString());
        if (dataFlag != null) {
            fixed.put("activemq.data", dataFlag.toString());
        }
        String installation = confFolder.resolve("..").normalize().toString();
        fallbacks.put("activemq.home", installation);
        fallbacks.put("activemq.base", installation);
        fallbacks.put("activemq.data", Settings.DEFAULT_DATA.toString());
    }

    void define(Properties properties) {
        for (String name : properties.stringPropertyNames()) {
            defined.put(name, properties.getProperty(name).strip());
        }
    }

    /** Empty if the element lacks the attribute. */
    Optional<Text> attribute(Element element, String attribute) throws ConfigException {
        String raw = element.attributes().get(attribute);
        return raw == null ? Optional.empty() : Optional.of(resolve(element.place(), attribute, raw));
    }

    int number(Element element, String attribute, int least, int whenAbsent) throws ConfigException {
        Optional<Text> text = attribute(element, attribute);
        return text.isPresent() ? text.get().asNumberFrom(least) : whenAbsent;
    }

    boolean isTrue(Element element, String attribute, boolean whenAbsent) throws ConfigException {
        Optional<Text> text = attribute(element, attribute);
        return text.isPresent() ? text.get().asBoolean() : whenAbsent;
    }

    Text resolve(Place place, String setting, String raw) throws ConfigException {
        String text = raw;
        for (int i = 0; i < MAX_SUBSTITUTIONS; i++) {
            if (text.contains("#{")) {
                throw place.error(setting + " holds a Spring expression, #{...}, which is not run; write the value");
            }
            int start = text.indexOf("${");
            if (start < 0) {
                return new Text(place, setting, text);
            }
            int end = closingBrace(text, start);
            if (end < 0) {
                throw place.error(setting + " has a ${ that is never closed");
            }
            String value = valueOf(place, setting, text.substring(start + 2, end));
            text = text.substring(0, start) + value + text.substring(end + 1);
        }
        throw place.error("the placeholders in " + setting + " refer to each other without end");
    }

    private String valueOf(Place place, String setting, String placeholder) throws ConfigException {
        String[] nameAndDefault = placeholder.split(":", 2);
        String name = nameAndDefault[0];
        return Optional.ofNullable(fixed.get(name))
                .or(() -> Optional.ofNullable(defined.get(name)))
                .or(() -> Optional.ofNullable(System.getProperties().getProperty(name)))
                .or(() -> Optional.ofNullable(System.getenv(name)))
                .or(() -> Optional.ofNullable(fallbacks.get(name)))
                .or(() -> nameAndDefault.length == 2 ? Optional.of(nameAndDefault[1]) : Optional.empty())
                .orElseThrow(() -> place.error("${" + name + "} in " + setting + " has no value; add -D" + name
                        + "=... to JAVA_OPTS, or write ${" + name + ":default}"));
    }

    private static int closingBrace(String text, int start) {
        int depth = 0;
        for (int i = start; i < text.length(); i++) {
            if (text.charAt(i) == '{') {
                depth++;
            } else if (text.charAt(i) == '}' && --depth == 0) {
                return i;
            }
        }
        return -1;
    }
}
