package io.waybill.config.xml;

import io.waybill.config.settings.SettingText;
import io.waybill.config.settings.SourceLine;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * An XML element as it was written, named without its namespace prefix.
 *
 * @param attributes in the file's order, with placeholders unresolved
 */
record Tag(SourceLine place, String name, Map<String, SettingText> attributes, List<Tag> children, String text) {

    /** Empty if the attribute is absent. */
    String attribute(String attribute) {
        SettingText value = attributes.get(attribute);
        return value == null ? "" : value.value().strip();
    }

    /** This tag and all below it, in the file's order. */
    Stream<Tag> tree() {
        return Stream.concat(Stream.of(this), children.stream().flatMap(Tag::tree));
    }
}
