package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.Place;
import io.waybill.config.settings.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;

/** The Spring bean that names properties files, or holds properties itself, for the file's placeholders. */
final class PlaceholderBean {

    private PlaceholderBean() {}

    static boolean is(Element element) {
        return element.name().equals("property-placeholder")
                || element.attribute("class").endsWith("PlaceholderConfigurer");
    }

    static void read(Element bean, Placeholders placeholders) throws ConfigException {
        for (Element property : bean.children("property")) {
            if (property.attribute("name").equals("properties")) {
                placeholders.define(inlineProperties(property));
            }
        }
        for (String location : locations(bean)) {
            Text resolved = placeholders.resolve(bean.place(), "a properties file's location", location.strip());
            placeholders.define(fileProperties(resolved));
        }
    }

    private static List<String> locations(Element bean) {
        Stream<String> nested = bean.children("property").stream()
                .filter(property -> property.attribute("name").startsWith("location"))
                .flatMap(Element::tree)
                .flatMap(element -> Stream.of(element.attribute("value"), element.text()));
        return Stream.concat(Stream.of(bean.attribute("location")), nested)
                .flatMap(list -> Stream.of(list.split(",", -1)))
                .filter(location -> !location.isBlank())
                .toList();
    }

    private static Properties inlineProperties(Element property) throws ConfigException {
        Properties properties = new Properties();
        for (Element element : property.tree().toList()) {
            if (element.name().equals("prop")) {
                properties.setProperty(element.attribute("key"), element.text());
            } else if (element.name().equals("value")) {
                try {
                    properties.load(new StringReader(element.text()));
                } catch (IOException | IllegalArgumentException e) {
                    throw element.place().error("these properties cannot be read: " + e.getMessage());
                }
            }
        }
        return properties;
    }

    /** ActiveMQ has its conf folder on the class path, so {@code classpath:} and bare names are looked up there. */
    private static Properties fileProperties(Text location) throws ConfigException {
        Place place = location.place();
        String name = location.value().replaceFirst("^(file:|classpath\\*?:/?)", "");
        Path path = new Text(place, location.setting(), name).asPath();
        Path file = location.value().startsWith("file:") ? path : place.folder().resolve(path);
        Properties properties = new Properties();
        try (InputStream in = Files.newInputStream(file)) {
            properties.load(in);
        } catch (NoSuchFileException e) {
            // Most files name a credentials.properties that they never use. A placeholder left without a value fails.
            return properties;
        } catch (IOException | IllegalArgumentException e) {
            throw place.error(file + " cannot be read: " + e);
        }
        return properties;
    }
}
