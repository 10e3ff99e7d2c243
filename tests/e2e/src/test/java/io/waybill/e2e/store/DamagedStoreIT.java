package io.waybill.e2e.store;

import static io.waybill.support.client.Messages.numbered;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.TextReceiver;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A broker never serves from a store that it knows to be damaged. */
@WaybillOnly("About Waybill's own files")
class DamagedStoreIT extends EndToEnd {

    private static final String VICTIM = "the message in the middle";

    @Test
    void aFlippedByteInASegmentStopsTheStartAndRestoringItLosesNothing() throws Exception {
        ownBroker().start();
        sender(queue).send(numbered("before", 50)).send(VICTIM).send(numbered("after", 50));
        broker().kill();
        Path segment = segmentHoldingTheVictim();
        int offset = Files.readString(segment, ISO_8859_1).indexOf(VICTIM);
        int loggedBefore = broker().log().length();

        flipByte(segment, offset);

        assertThat(broker().startExpectingRefusal()).isEqualTo(1);
        String refusal = broker().log().substring(loggedBefore);
        assertThat(refusal).contains(segment.getFileName().toString()).doesNotContain("\tat ");
        Matcher named = Pattern.compile("offset (\\d+)").matcher(refusal);
        assertThat(named.find()).as("an offset in: %s", refusal).isTrue();
        assertThat(Integer.parseInt(named.group(1)))
                .as("the start of the damaged record")
                .isBetween(offset - 1000, offset);

        flipByte(segment, offset);
        broker().start();
        TextReceiver receiver = consume(queue);
        receiver.expect(numbered("before", 50));
        receiver.expect(VICTIM);
        receiver.expect(numbered("after", 50));
    }

    private Path segmentHoldingTheVictim() throws IOException {
        try (Stream<Path> files = Files.walk(broker().data())) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".log")).toList()) {
                if (Files.readString(file, ISO_8859_1).contains(VICTIM)) {
                    return file;
                }
            }
        }
        throw new AssertionError("No segment holds the message");
    }

    private static void flipByte(Path path, int offset) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            file.seek(offset);
            int original = file.read();
            file.seek(offset);
            file.write(~original);
        }
    }
}
