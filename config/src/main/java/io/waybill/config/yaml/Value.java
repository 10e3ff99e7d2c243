package io.waybill.config.yaml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.Place;
import io.waybill.config.settings.Text;
import io.waybill.core.policy.DestinationPolicy;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * A YAML node, read as the shape that its setting asks for. Scalars keep their spelling, so a queue may be called
 * {@code no} or {@code 1.10}.
 *
 * @param setting what errors call it
 */
record Value(Path file, String setting, Node node) {

    Place place() {
        return new Place(file, node.getStartMark().getLine() + 1);
    }

    Text text() throws ConfigException {
        if (!(node instanceof ScalarNode scalar)) {
            throw wrongShape("a single value");
        }
        if (scalar.getScalarStyle() == ScalarStyle.FOLDED && scalar.getValue().isBlank()) {
            throw place().error(setting + " has no value; YAML needs quotes around a lone \">\"");
        }
        if (isNull()) {
            throw place().error(setting + " has no value");
        }
        if (!scalar.getTag().startsWith(Tag.PREFIX)) {
            throw place().error("the YAML tag " + scalar.getTag() + " is not supported");
        }
        return new Text(place(), setting, scalar.getValue().strip());
    }

    String oneOf(List<String> words) throws ConfigException {
        Text text = text();
        String word = text.value().toLowerCase(Locale.ROOT);
        if (!words.contains(word)) {
            throw text.mustBe(String.join(" or ", words));
        }
        return word;
    }

    long limitBytes() throws ConfigException {
        return is("unlimited") ? DestinationPolicy.UNLIMITED : text().asBytes();
    }

    boolean isTrue() throws ConfigException {
        return text().asBoolean();
    }

    boolean is(String word) {
        return node instanceof ScalarNode scalar && scalar.getValue().strip().equalsIgnoreCase(word);
    }

    /** A key with nothing under it, as when every item is commented out, is an empty list. */
    List<Value> items() throws ConfigException {
        if (isNull()) {
            return List.of();
        }
        if (!(node instanceof SequenceNode list)) {
            throw wrongShape("a list, with a dash before each entry");
        }
        return list.getValue().stream()
                .map(item -> new Value(file, "an entry of " + setting, item))
                .toList();
    }

    Section section(List<String> keys, List<String> reservedKeys) throws ConfigException {
        if (isNull()) {
            return new Section(Map.of());
        }
        if (!(node instanceof MappingNode mapping)) {
            throw wrongShape("'key: value' pairs (" + String.join(", ", keys) + ")");
        }
        Map<String, Value> values = new HashMap<>();
        Map<String, Place> seen = new HashMap<>();
        for (NodeTuple pair : mapping.getValue()) {
            Text key = new Value(file, "a key", pair.getKeyNode()).text();
            String name = key.value();
            if (reservedKeys.contains(name)) {
                throw NotYetAvailable.error(key.place(), name);
            }
            if (!keys.contains(name)) {
                throw key.place().error("unknown key '" + name + "'; " + Spelling.advice(name, keys, reservedKeys));
            }
            Place first = seen.putIfAbsent(name, key.place());
            if (first != null) {
                throw key.place().error("duplicate key '" + name + "'; it is already set on line " + first.line());
            }
            values.put(name, new Value(file, name, pair.getValueNode()));
        }
        return new Section(values);
    }

    boolean isNull() {
        return node.getTag().equals(Tag.NULL);
    }

    private ConfigException wrongShape(String expected) {
        String found = node instanceof ScalarNode scalar
                ? "'" + scalar.getValue() + "'"
                : node instanceof SequenceNode ? "a list" : "'key: value' pairs";
        return place().error(setting + " must be " + expected + ", not " + found);
    }
}
