package io.waybill.support.process;

import static io.waybill.support.waiting.Timeouts.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** Finds messages in a data folder's segments, and damages them as a failing disk would. */
public final class StoreFiles {
    private static final int HEADER_BYTES = 28;
    private static final int SALT_OFFSET = 12;

    private StoreFiles() {}

    /** Those whose names end so, by name. */
    public static List<Path> list(Path data, String suffix) throws IOException {
        try (Stream<Path> files = Files.list(data)) {
            return files.filter(file -> file.toString().endsWith(suffix))
                    .sorted()
                    .toList();
        }
    }

    /** Null if no segment has the text. */
    public static Path segmentWith(Path data, String text) throws IOException {
        for (Path segment : list(data, ".log")) {
            try {
                if (offsetOf(segment, text) >= 0) {
                    return segment;
                }
            } catch (NoSuchFileException freed) {
                // Its broker is running.
            }
        }
        return null;
    }

    /** Waits until a segment has the text, and returns that segment. */
    public static Path flipBitOf(Path data, String text) throws IOException {
        Path segment = await("a segment with " + text).until(() -> segmentWith(data, text), Objects::nonNull);
        flipBit(segment, offsetOf(segment, text));
        return segment;
    }

    /** Flips bits at random in the newest segment's records, and returns a test of whether that damage is gone. */
    public static Callable<Boolean> flipBitsAtRandom(Path data, int count) throws IOException {
        List<Path> segments = list(data, ".log");
        Path segment = segments.get(segments.size() - 1);
        byte[] bytes = Files.readAllBytes(segment);

        int[] offsets = ThreadLocalRandom.current()
                .ints(count, 0, endOfFrames(bytes))
                .distinct()
                .toArray();
        for (int offset : offsets) {
            flipBit(segment, offset);
        }
        return () -> {
            try {
                byte[] now = Files.readAllBytes(segment);
                return IntStream.of(offsets).anyMatch(at -> at >= now.length || now[at] != (bytes[at] ^ 1));
            } catch (NoSuchFileException freed) {
                return true;
            }
        };
    }

    /** Beyond them a segment has zeros, or what its file held before. */
    private static int endOfFrames(byte[] segment) {
        ByteBuffer file = ByteBuffer.wrap(segment).position(HEADER_BYTES);
        while (true) {
            int start = file.position();
            int length = file.remaining() > 2 * Integer.BYTES ? file.getInt() : 0;
            if (length <= 0 || length > file.remaining() - Integer.BYTES) {
                return start;
            }
            int checksum = file.getInt() ^ file.getInt(SALT_OFFSET);
            CRC32C crc = new CRC32C();
            crc.update(segment, file.position(), length);
            if ((int) crc.getValue() != checksum) {
                return start;
            }
            file.position(file.position() + length);
        }
    }

    /** That of the checkpoint, or 0 if there is none. */
    public static int format(Path data) throws IOException {
        try (DataInputStream header = new DataInputStream(Files.newInputStream(data.resolve("checkpoint")))) {
            header.readLong();
            return header.readInt();
        } catch (NoSuchFileException none) {
            return 0;
        }
    }

    public static int offsetOf(Path file, String text) throws IOException {
        return Files.readString(file, ISO_8859_1).indexOf(text);
    }

    public static void flipBit(Path path, long offset) throws IOException {
        try (FileChannel file = FileChannel.open(path, READ, WRITE)) {
            ByteBuffer one = ByteBuffer.allocate(1);
            file.read(one, offset);
            file.write(ByteBuffer.wrap(new byte[] {(byte) (one.get(0) ^ 1)}), offset);
        }
    }
}
