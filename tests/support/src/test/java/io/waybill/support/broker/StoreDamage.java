package io.waybill.support.broker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** One bit in a broker's log, to be flipped as a failing disk would. */
public record StoreDamage(Path segment, int offset) {

    /** The first bit of this text in the oldest segment that has it. */
    public static StoreDamage in(BrokerFixture broker, String text) throws IOException {
        try (Stream<Path> files = Files.list(broker.data())) {
            for (Path file : files.filter(path -> path.toString().endsWith(".log"))
                    .sorted()
                    .toList()) {
                int offset = Files.readString(file, ISO_8859_1).indexOf(text);
                if (offset >= 0) {
                    return new StoreDamage(file, offset);
                }
            }
        }
        throw new AssertionError("No segment holds " + text);
    }

    /** A second flip heals it. */
    public StoreDamage flip() throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(segment.toFile(), "rw")) {
            file.seek(offset);
            int original = file.read();
            file.seek(offset);
            file.write(original ^ 1);
        }
        return this;
    }
}
