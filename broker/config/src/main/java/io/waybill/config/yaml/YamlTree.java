package io.waybill.config.yaml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.SettingText;
import io.waybill.config.settings.SourceLine;
import io.waybill.config.tree.ConfigNode;
import io.waybill.config.tree.EmptyNode;
import io.waybill.config.tree.Mapping;
import io.waybill.config.tree.Scalar;
import io.waybill.config.tree.Sequence;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Copies the parser's nodes into a tree. Scalars keep their spelling, so a queue may be called no or 1.10. */
final class YamlTree {

    /** Both end aliases that contain themselves or multiply. */
    private static final int MAX_DEPTH = 32;

    private static final int MAX_NODES = 500_000;

    private final Path file;
    private int nodes;

    YamlTree(Path file) {
        this.file = file;
    }

    ConfigNode copy(org.yaml.snakeyaml.nodes.Node node, String setting, int depth) throws ConfigException {
        SourceLine place = new SourceLine(file, node.getStartMark().getLine() + 1);
        if (depth > MAX_DEPTH || ++nodes > MAX_NODES) {
            throw place.error("the settings nest more than " + MAX_DEPTH + " deep, or are more than " + MAX_NODES
                    + "; look for an alias inside its own anchor");
        }
        if (!node.getTag().startsWith(Tag.PREFIX)) {
            // A password that starts with ! is a tag to YAML, and must not be repeated.
            throw setting.endsWith("password")
                    ? place.error(setting + " needs quotes, since it starts with !")
                    : place.error("the YAML tag " + node.getTag() + " is not supported");
        }
        if (node instanceof MappingNode pairs) {
            return mapping(pairs, place, depth);
        }
        if (node instanceof SequenceNode items) {
            Sequence list = new Sequence(place);
            for (org.yaml.snakeyaml.nodes.Node item : items.getValue()) {
                list.add(copy(item, "an entry of " + setting, depth + 1));
            }
            return list;
        }
        ScalarNode scalar = (ScalarNode) node;
        if (scalar.getScalarStyle() == ScalarStyle.FOLDED && scalar.getValue().isBlank()) {
            throw place.error(setting + " has no value; YAML needs quotes around a lone \">\"");
        }
        return scalar.getTag().equals(Tag.NULL)
                ? new EmptyNode(place)
                : new Scalar(new SettingText(place, setting, scalar.getValue()));
    }

    private Mapping mapping(MappingNode pairs, SourceLine place, int depth) throws ConfigException {
        Mapping mapping = new Mapping(place);
        List<ConfigNode> merged = new ArrayList<>();
        for (NodeTuple pair : pairs.getValue()) {
            if (pair.getKeyNode().getTag().equals(Tag.MERGE)) {
                ConfigNode value = copy(pair.getValueNode(), "<<", depth + 1);
                merged.addAll(value instanceof Sequence several ? several.items() : List.of(value));
                continue;
            }
            SettingText key = new SettingValue("a key", copy(pair.getKeyNode(), "a key", depth + 1)).text();
            String name = key.value();
            if (mapping.has(name)) {
                throw key.place()
                        .error("duplicate key '" + name + "'; it is already set on line "
                                + mapping.placeOfKey(name).line());
            }
            mapping.put(name, key.place(), copy(pair.getValueNode(), name, depth + 1));
        }
        for (ConfigNode defaults : merged) {
            fillIn(mapping, defaults);
        }
        return mapping;
    }

    /** The merge key. The parser's own merging never ends on a mapping that is merged into itself. */
    private static void fillIn(Mapping mapping, ConfigNode defaults) throws ConfigException {
        if (!(defaults instanceof Mapping pairs)) {
            throw defaults.place().error("<< must be 'key: value' pairs, an alias of some, or a list of those");
        }
        pairs.values().forEach((name, value) -> {
            if (!mapping.has(name)) {
                mapping.put(name, pairs.placeOfKey(name), value);
            }
        });
    }
}
