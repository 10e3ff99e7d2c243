package io.waybill.server.cli.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.message.Message;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Entry;
import io.waybill.store.LocalStore;
import io.waybill.store.StoreEnvironment;
import io.waybill.store.disk.LocalDisk;
import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.FileHeader;
import io.waybill.store.format.Frames;
import io.waybill.store.format.SegmentFormat;
import io.waybill.store.rescue.DamageReport;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What the tests do to data folders. */
final class TestFolders {

    static final Path FIRST_RELEASE = Path.of("src/test/resources/first-release");

    static final Path FORMAT_2 = Path.of("src/test/resources/format-2");
    static final Path FORMAT_2_TABLES = Path.of("src/test/resources/format-2-tables");
    static final Path FORMAT_2_NODE = Path.of("src/test/resources/format-2-node");
    static final Path FORMAT_2_REPLAY = Path.of("src/test/resources/format-2-replay");

    private static final int SEGMENT_BYTES = 256 << 10;
    private static final int TRACE_HEADER_BYTES = 32;

    /** A frame in a file, whose name is relative to the data folder. */
    record Frame(String file, int offset, BinaryReader payload) {
        int size() {
            return Frames.size(payload);
        }

        /** Null for a mark, and outside segments. */
        LogRecord record() {
            return file.endsWith(".log") && SegmentFormat.isRecord(payload) ? SegmentFormat.read(payload) : null;
        }
    }

    /** A message in a backlog. */
    record Held(String where, long sequence, String body) {}

    private TestFolders() {}

    /** With all its work done on the caller's thread. */
    static LocalStore open(Path folder, int segmentBytes, BrokerState into) throws IOException {
        StoreEnvironment inline = new StoreEnvironment(
                Runnable::run, Runnable::run, Runnable::run, Runnable::run, () -> 0, new SecureRandom()::nextInt);
        return LocalStore.open(LocalDisk.at(folder), inline, segmentBytes, into);
    }

    /** Opens the store as a start does, and reads every message that it then holds, in order. */
    static List<Held> start(Path folder, BrokerState state) throws IOException {
        List<Held> held = new ArrayList<>();
        try (LocalStore store = open(folder, SEGMENT_BYTES, state)) {
            state.apply(new LogRecord(
                    state.sequence() + 1, 0, 0, Reason.REQUESTED, new Change.BrokerStarted(state.brokerId())));
            for (Backlog backlog : state.backlogs().all()) {
                backlog.entries().forEach(position -> {
                    Entry entry = backlog.entries().get(position);
                    store.read(new long[] {entry.message(), entry.lastRecord()}, records -> {
                        assertThat(records).containsKeys(entry.message(), entry.lastRecord());
                        Message message =
                                ((Change.Stored) records.get(entry.message()).change()).message();
                        held.add(new Held(
                                backlog.definition().toString(),
                                entry.message(),
                                new String(message.body().bytes(), UTF_8)));
                    });
                });
            }
        }
        return held;
    }

    static List<Held> start(Path folder) throws IOException {
        return start(folder, new BrokerState(ByteBuffer::allocate));
    }

    /** Every file's bytes as text, by its relative name. */
    static Map<String, String> contents(Path folder) throws IOException {
        Map<String, String> contents = new TreeMap<>();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                contents.put(folder.relativize(file).toString().replace('\\', '/'), Files.readString(file, ISO_8859_1));
            }
        }
        return contents;
    }

    static Path copy(Path from, Path to) throws IOException {
        for (Map.Entry<String, String> file : contents(from).entrySet()) {
            Files.createDirectories(to.resolve(file.getKey()).getParent());
            Files.writeString(to.resolve(file.getKey()), file.getValue(), ISO_8859_1);
        }
        return to;
    }

    /** Of a folder whose files end with their last frames. Of a file that has its contents twice, the first copy's. */
    static List<Frame> frames(Path folder) throws IOException {
        List<Frame> frames = new ArrayList<>();
        contents(folder).forEach((name, text) -> {
            byte[] bytes = text.getBytes(ISO_8859_1);
            int at = name.startsWith("trace/") ? TRACE_HEADER_BYTES : FileHeader.BYTES;
            for (BinaryReader frame; (frame = Frames.at(bytes, at, bytes.length)) != null; at += Frames.size(frame)) {
                frames.add(new Frame(name, at, frame));
            }
        });
        return frames;
    }

    static void flip(Path file, int offset, int bit) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[offset] ^= (byte) (1 << bit);
        Files.write(file, bytes);
    }

    static DamageReport verify(Path folder) throws IOException {
        try (StoreFolder examined = new StoreFolder(folder)) {
            return examined.report();
        }
    }

    static DamageReport salvage(Path folder, Path to) throws IOException {
        try (StoreFolder examined = new StoreFolder(folder)) {
            examined.salvageTo(to);
            return examined.report();
        }
    }
}
