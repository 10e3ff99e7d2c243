package io.waybill.support.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Finds messages in a data folder's segments, and damages them as a failing disk would. */
public final class StoreFiles {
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
