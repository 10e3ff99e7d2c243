package io.waybill.config.yaml;

import io.waybill.config.tree.ConfigNode;
import io.waybill.config.tree.Mapping;
import io.waybill.config.tree.Scalar;
import io.waybill.config.tree.SecretReference;
import io.waybill.config.tree.Sequence;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.resolver.Resolver;

/** Writes a tree as waybill.yaml. */
public final class YamlPrinter {

    private static final int MAX_ONE_LINE_CHARS = 100;
    private static final Pattern BARE_LITERAL = Pattern.compile("true|false|0|-?[1-9]\\d*(\\.\\d+)?");
    private static final Resolver RESOLVER = new Resolver();

    private YamlPrinter() {}

    public static String print(Mapping top) {
        DumperOptions options = new DumperOptions();
        options.setSplitLines(false);
        options.setIndicatorIndent(2);
        options.setIndentWithIndicator(true);
        options.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
        StringWriter text = new StringWriter();
        new Yaml(options).serialize(toYaml(top, 0, false), text);
        return text.toString();
    }

    private static org.yaml.snakeyaml.nodes.Node toYaml(ConfigNode node, int depth, boolean oneLine) {
        FlowStyle style = oneLine ? FlowStyle.FLOW : FlowStyle.BLOCK;
        if (node instanceof Mapping mapping) {
            List<NodeTuple> pairs = new ArrayList<>();
            mapping.values()
                    .forEach((key, value) -> pairs.add(
                            new NodeTuple(scalar(key), toYaml(value, depth + 1, depth > 0 && fitsOneLine(value)))));
            return new MappingNode(Tag.MAP, pairs, style);
        }
        if (node instanceof Sequence list) {
            // The entries of one list look alike.
            boolean allFit = list.items().stream().allMatch(item -> width(item) <= MAX_ONE_LINE_CHARS);
            return new SequenceNode(
                    Tag.SEQ,
                    list.items().stream()
                            .map(item -> toYaml(item, depth + 1, allFit))
                            .toList(),
                    style);
        }
        if (node instanceof SecretReference secret) {
            return toYaml(secret.source(), depth, true);
        }
        return node instanceof Scalar scalar
                ? scalar(scalar.portable())
                : new ScalarNode(Tag.NULL, "null", null, null, ScalarStyle.PLAIN);
    }

    /** Whatever else YAML would take for a number, a date or nothing gets quotes. */
    private static ScalarNode scalar(String value) {
        Tag tag = BARE_LITERAL.matcher(value).matches() ? RESOLVER.resolve(NodeId.scalar, value, true) : Tag.STR;
        return new ScalarNode(tag, value, null, null, ScalarStyle.PLAIN);
    }

    private static boolean fitsOneLine(ConfigNode value) {
        boolean listsSections =
                value instanceof Sequence list && list.items().stream().anyMatch(Mapping.class::isInstance);
        return !listsSections && width(value) <= MAX_ONE_LINE_CHARS;
    }

    /** About how long it is on one line. */
    private static int width(ConfigNode node) {
        if (node instanceof Mapping mapping) {
            return mapping.values().entrySet().stream()
                    .mapToInt(pair -> pair.getKey().length() + width(pair.getValue()) + ": , ".length())
                    .sum();
        }
        if (node instanceof Sequence list) {
            return list.items().stream()
                    .mapToInt(item -> width(item) + ", ".length())
                    .sum();
        }
        if (node instanceof SecretReference secret) {
            return width(secret.source());
        }
        return node instanceof Scalar scalar ? scalar.portable().length() : 0;
    }
}
