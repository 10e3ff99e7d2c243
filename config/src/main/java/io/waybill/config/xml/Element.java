package io.waybill.config.xml;

import io.waybill.config.settings.Place;
import java.util.List;
import java.util.Map;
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
