package io.waybill.config.xml;

import io.waybill.config.settings.Place;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An XML element, named without its namespace prefix.
 *
 * @param place the line on which its start tag ends
 * @param attributes in the file's order, with placeholders unresolved
 */
record Element(Place place, String name, Map<String, String> attributes, List<Element> children, String text) {

    /** Empty if the attribute is absent. */
    String attribute(String attribute) {
        return attributes.getOrDefault(attribute, "");
    }

    List<Element> children(String childName) {
        return children.stream().filter(child -> child.name.equals(childName)).toList();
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

    /** Whether it has an attribute or a child of this name. */
    boolean sets(String setting) {
        return attributes.containsKey(setting) || !children(setting).isEmpty();
    }

    /** This element and all below it, in the file's order. */
    Stream<Element> tree() {
        return Stream.concat(Stream.of(this), children.stream().flatMap(Element::tree));
    }

    @Override
    public String toString() {
        String subject = attributes.getOrDefault("class", attribute("resource"));
        return subject.isEmpty() ? "<" + name + ">" : "<" + name + "> of " + subject;
    }
}
