package io.waybill.trace.live;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.waybill.store.disk.OwnerOnly;
import io.waybill.trace.api.TraceEvent;
import java.io.IOException;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Events as lines of JSON, in ASCII. The file is opened for each write, so that an outside tool may rotate it. */
final class JsonLog {

    private static final Logger LOG = LoggerFactory.getLogger(JsonLog.class);

    /** At this size it becomes {@code NAME.1}, in place of the one before. */
    private static final long MAX_FILE_BYTES = 64 << 20;

    private static final int WRITE_CHARS = 64 << 10;

    private final Path file;
    private final Path rotated;
    private final StringBuilder lines = new StringBuilder();
    private boolean failing;

    JsonLog(Path file) {
        this.file = file;
        this.rotated = Path.of(file + ".1");
        OwnerOnly.restrict(file);
        OwnerOnly.restrict(rotated);
    }

    void add(TraceEvent event) {
        lines.append("{\"time\":\"").append(event.time()).append('"');
        field("broker", event.broker());
        field("event", event.event());
        field("by", event.by());
        field("host", event.host());
        field("destination", event.destination());
        field("messageId", event.messageId());
        if (event.attempt() != null) {
            lines.append(",\"attempt\":").append(event.attempt());
        }
        field("reason", event.reason());
        field("detail", event.detail());
        lines.append("}\n");
        if (lines.length() >= WRITE_CHARS) {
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
                out.append(lines);
            }
            failing = false;
        } catch (IOException e) {
            if (!failing) {
                LOG.warn("Cannot write trace.log, so it lacks events until that works again: {}", e.toString());
            }
            failing = true;
        }
        lines.setLength(0);
    }

    private void field(String name, @Nullable String value) {
        if (value == null) {
            return;
        }
        lines.append(",\"").append(name).append("\":\"");
        for (int i = 0; i < value.length(); i++) {
            char character = value.charAt(i);
            if (character < ' ' || character > '~') {
                lines.append("\\u").append(HexFormat.of().toHexDigits(character));
            } else {
                lines.append(character == '"' || character == '\\' ? "\\" : "").append(character);
            }
        }
        lines.append('"');
    }
}
