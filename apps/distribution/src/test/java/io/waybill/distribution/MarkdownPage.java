package io.waybill.distribution;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.ext.heading.anchor.IdGenerator;
import org.commonmark.node.Code;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.node.Text;
import org.commonmark.parser.Parser;

/** A Markdown file, read as GitHub shows it. */
record MarkdownPage(Path file, Node document) {

    private static final Parser PARSER =
            Parser.builder().extensions(List.of(TablesExtension.create())).build();

    static MarkdownPage read(Path file) {
        try {
            return new MarkdownPage(file, PARSER.parse(Files.readString(file)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Where its links and images point. */
    List<String> targets() {
        return Stream.concat(
                        all(Link.class).map(Link::getDestination),
                        all(Image.class).map(Image::getDestination))
                .toList();
    }

    List<String> anchors() {
        IdGenerator ids = IdGenerator.builder().build();
        return all(Heading.class)
                .map(heading -> ids.generateId(
                        descendants(heading).map(MarkdownPage::literal).collect(Collectors.joining())))
                .toList();
    }

    List<FencedCodeBlock> listings() {
        return all(FencedCodeBlock.class).toList();
    }

    private <T extends Node> Stream<T> all(Class<T> type) {
        return descendants(document).filter(type::isInstance).map(type::cast);
    }

    private static Stream<Node> descendants(Node parent) {
        return Stream.iterate(parent.getFirstChild(), Objects::nonNull, Node::getNext)
                .flatMap(child -> Stream.concat(Stream.of(child), descendants(child)));
    }

    private static String literal(Node node) {
        if (node instanceof Text text) {
            return text.getLiteral();
        }
        return node instanceof Code code ? code.getLiteral() : "";
    }
}
