package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.ConfigFiles;
import io.waybill.config.settings.Finding;
import io.waybill.config.settings.SettingText;
import io.waybill.config.settings.SettingVerdict;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The Spring bean that names properties files, or holds properties itself, for the file's placeholders. */
final class PlaceholderBean {

    private static final Set<String> OWN_SYNTAX = Set.of("placeholderPrefix", "placeholderSuffix", "valueSeparator");

    private PlaceholderBean() {}

    static boolean is(Tag tag) {
        return tag.name().equals("property-placeholder")
                || tag.attribute("class").endsWith("PlaceholderConfigurer");
    }

    static void read(Tag bean, Placeholders placeholders, List<Finding> findings) throws ConfigException {
        if (prefersTheProcess(bean)) {
            placeholders.preferTheProcess();
        }
        findings.add(new Finding(bean.place(), SettingVerdict.APPLIED, "the placeholder bean", ""));
        for (Tag property : bean.children()) {
            String name = property.attribute("name");
            if (name.equals("properties") && property.attribute("ref").isEmpty()) {
                placeholders.define(inlineProperties(property), null);
            } else if (name.equals("properties") || OWN_SYNTAX.contains(name)) {
                findings.add(new Finding(
                        property.place(),
                        SettingVerdict.REFUSED,
                        "<property> " + name,
                        "placeholders would be misread"));
            }
        }
        for (SettingText location : locations(bean)) {
            Path file = placeholders.locate(placeholders.resolve(location));
            if (Files.notExists(file)) {
                // Most files name a credentials.properties that they never use.
                if (!setting(bean, "ignoreResourceNotFound", "ignore-resource-not-found")
                        .equals("true")) {
                    placeholders.missing(file);
                }
                findings.add(new Finding(
                        location.place(),
                        SettingVerdict.NOT_NEEDED,
                        location.value(),
                        "missing, which matters only if a placeholder has no value"));
            } else {
                placeholders.define(ConfigFiles.properties(file, location.place()), file);
                findings.add(new Finding(location.place(), SettingVerdict.APPLIED, location.value(), ""));
            }
        }
    }

    private static boolean prefersTheProcess(Tag bean) {
        boolean newer = bean.name().equals("property-placeholder")
                || bean.attribute("class").endsWith("PropertySourcesPlaceholderConfigurer");
        String mode = setting(bean, "systemPropertiesModeName", "system-properties-mode");
        if (mode.matches(".*(OVERRIDE|FALLBACK|NEVER)")) {
            return mode.endsWith("OVERRIDE");
        }
        return newer && !setting(bean, "localOverride", "local-override").equals("true");
    }

    private static String setting(Tag bean, String property, String attribute) {
        return values(bean, property::equals)
                .map(SettingText::value)
                .findFirst()
                .orElse(bean.attribute(attribute));
    }

    private static List<SettingText> locations(Tag bean) {
        Stream<SettingText> asAttribute = Stream.ofNullable(bean.attributes().get("location"));
        return Stream.concat(asAttribute, values(bean, name -> name.startsWith("location")))
                .flatMap(list -> list.split().stream())
                .filter(location -> !location.value().isEmpty())
                .toList();
    }

    private static Stream<SettingText> values(Tag bean, Predicate<String> propertyName) {
        return bean.children().stream()
                .filter(property -> propertyName.test(property.attribute("name")))
                .flatMap(property -> property.tree()
                        .map(tag -> new SettingText(
                                tag.place(), property.attribute("name"), tag.attribute("value") + tag.text())))
                .filter(value -> !value.value().isEmpty());
    }

    private static Properties inlineProperties(Tag property) throws ConfigException {
        Properties properties = new Properties();
        for (Tag tag : property.tree().toList()) {
            if (!tag.attribute("key").isEmpty()) {
                properties.setProperty(tag.attribute("key"), tag.attribute("value") + tag.text());
            } else if (tag.name().equals("value")) {
                try {
                    properties.load(new StringReader(tag.text()));
                } catch (IOException | IllegalArgumentException e) {
                    throw tag.place().error("these properties cannot be read: " + e.getMessage());
                }
            }
        }
        return properties;
    }
}
