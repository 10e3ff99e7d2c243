package io.waybill.flows.folder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.waybill.flows.session.FlowHost;
import io.waybill.flows.text.BadInputException;
import io.waybill.flows.text.Encodings;
import io.waybill.flows.text.Xml;
import io.waybill.store.disk.OwnerOnly;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Locale;
import org.apache.camel.model.ProcessorDefinitionHelper;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.SplitDefinition;
import org.apache.camel.model.language.TokenizerExpression;
import org.apache.camel.model.language.XMLTokenizerExpression;
import org.jspecify.annotations.Nullable;

/** Checks a file before its route sees it, and gives it to the route in UTF-8 however it was saved. */
final class FileBodies {
    private final @Nullable String statedCharset;
    private final boolean splits;
    private final boolean streams;

    FileBodies(RouteDefinition route, @Nullable String statedCharset) {
        Collection<SplitDefinition> all =
                ProcessorDefinitionHelper.filterTypeInOutputs(route.getOutputs(), SplitDefinition.class);
        this.statedCharset = statedCharset;
        this.splits = !all.isEmpty();
        this.streams = all.stream()
                .limit(1)
                .anyMatch(split -> "true".equals(split.getStreaming())
                        && (split.getExpression() instanceof XMLTokenizerExpression
                                || split.getExpression() instanceof TokenizerExpression));
    }

    /** The claimed file itself, or a copy of it in UTF-8. */
    Path prepare(ClaimedFile claim) throws IOException {
        Path file = claim.file();
        checkSize(Files.size(file));
        byte[] head;
        try (InputStream in = Files.newInputStream(file)) {
            head = in.readNBytes(Encodings.HEAD_BYTES);
        } catch (AccessDeniedException e) {
            throw new BadInputException("The broker's user may not read the file");
        }
        Charset charset = Encodings.of(head, statedCharset);
        boolean xml = file.toString().toLowerCase(Locale.ROOT).endsWith(".xml") || Encodings.startsAsXml(head, charset);
        try {
            Path text = Encodings.needsRewriting(head, charset) ? rewrite(file, charset, claim.scratch()) : file;
            if (xml || splits) {
                checkText(text, xml);
            }
            return text;
        } catch (CharacterCodingException e) {
            if (xml || splits || statedCharset != null) {
                throw new BadInputException(
                        "The file is not valid " + charset + ". Save it as UTF-8, or name its encoding in "
                                + (xml ? "its XML declaration" : "the folder's charset option"));
            }
            return file;
        }
    }

    private void checkSize(long bytes) {

        if (bytes == 0) {
            throw new BadInputException("The file is empty");
        } else if (bytes > FlowHost.MAX_PARSED_BYTES && !streams) {
            throw new BadInputException("The file has " + bytes + " bytes, and this heap can read at most "
                    + FlowHost.MAX_PARSED_BYTES + " at once. Split it with xtokenize or tokenize, and streaming: true");
        }
    }

    private static Path rewrite(Path file, Charset charset, Path scratch) throws IOException {
        try (InputStream bytes = Files.newInputStream(file);
                Writer utf8 = Channels.newWriter(OwnerOnly.open(scratch, CREATE, TRUNCATE_EXISTING, WRITE), UTF_8)) {
            Encodings.open(bytes, charset).transferTo(utf8);
        }
        return scratch;
    }

    private static void checkText(Path file, boolean xml) throws IOException {
        try (Reader text = Files.newBufferedReader(file)) {
            if (xml) {
                Xml.checkWellFormed(text);
            } else {
                text.transferTo(Writer.nullWriter());
            }
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }
}
