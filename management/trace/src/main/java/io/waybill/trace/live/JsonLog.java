package io.waybill.trace.live;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import io.waybill.store.disk.OwnerOnly;
import io.waybill.trace.api.TraceEvent;
import java.io.CharArrayWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Events as lines of JSON, in ASCII. The file is opened for each write, so that an outside tool may rotate it. */
final class JsonLog {

    private static final Logger LOG = LoggerFactory.getLogger(JsonLog.class);
    private static final JsonFactory JSON = new JsonFactoryBuilder()
            .disable(JsonWriteFeature.WRITE_HEX_UPPER_CASE)
            .build();

    /** At this size it becomes {@code NAME.1}, in place of the one before. */
    private static final long MAX_FILE_BYTES = 64 << 20;

    private static final int WRITE_CHARS = 64 << 10;

    private final Path file;
    private final Path rotated;
    private final CharArrayWriter lines = new CharArrayWriter();
    private boolean failing;

    JsonLog(Path file) {
        this.file = file;
        this.rotated = Path.of(file + ".1");
        OwnerOnly.restrict(file);
        OwnerOnly.restrict(rotated);
    }

    void add(TraceEvent event) {
        try (JsonGenerator json = JSON.createGenerator(lines)) {
            // All beyond printable ASCII is escaped, DEL too, which JSON would let through.
            json.setHighestNonEscapedChar('~');
            json.writeStartObject();
            field(json, "time", event.time().toString());
            field(json, "broker", event.broker());
            field(json, "event", event.event());
            field(json, "by", event.by());
            field(json, "host", event.host());
            field(json, "destination", event.destination());
            field(json, "messageId", event.messageId());
            if (event.attempt() != null) {
                json.writeNumberField("attempt", event.attempt());
            }
            field(json, "reason", event.reason());
            field(json, "detail", event.detail());
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        lines.write('\n');
        if (lines.size() >= WRITE_CHARS) {
            flush();
        }
    }

    void flush() {
        try {
            if (Files.isRegularFile(file) && Files.size(file) >= MAX_FILE_BYTES) {
                Files.move(file, rotated, StandardCopyOption.REPLACE_EXISTING);
            }
            try (Writer out = Channels.newWriter(
                    OwnerOnly.open(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND), US_ASCII)) {
                lines.writeTo(out);
            }
            failing = false;
        } catch (IOException e) {
            if (!failing) {
                LOG.warn("Cannot write trace.log, so it lacks events until that works again: {}", e.toString());
            }
            failing = true;
        }
        lines.reset();
    }

    private static void field(JsonGenerator json, String name, @Nullable String value) throws IOException {
        if (value != null) {
            json.writeStringField(name, value);
        }
    }
}
