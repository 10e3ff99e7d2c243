package io.waybill.e2e.stomp;

import static io.waybill.e2e.fixture.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.e2e.fixture.WaybillOnly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The delivery guarantees with real STOMP libraries, while a consumer and then the broker are killed under load. */
@WaybillOnly("It needs a waybill.yaml")
class StompLibrariesIT extends OverStomp {

    private static final String CONFIG = """
            listeners: ["tcp://127.0.0.1:0", "stomp://127.0.0.1:0", "ws://127.0.0.1:0"]
            destinations:
              - queue: alerts
                delivery: at-most-once
            """;

    /** A doomed consumer hangs on this message, which it has printed and not acknowledged. */
    private static final int HANGS_ON = 30;

    private static final int NEVER = 0;
    private static final String LAST = "last";

    @TempDir
    Path folder;

    private StompLibrary library;
    private String destination;

    /** What the kills left behind. The last consumer is still running. */
    private record Aftermath(List<String> confirmed, List<String> inHand, List<Program> consumers) {

        List<String> received() throws IOException {
            List<String> all = new ArrayList<>();
            for (Program consumer : consumers) {
                all.addAll(consumer.printed("got "));
            }
            return all;
        }
    }

    @ParameterizedTest
    @EnumSource
    void atLeastOnceNothingIsMissing(StompLibrary with) throws Exception {
        Aftermath after = killConsumerAndBroker(with, stompTopic);

        await("all that was confirmed")
                .untilAsserted(() -> assertThat(after.received()).containsAll(after.confirmed));
        for (String text : after.inHand) {
            await(text + " to come again").until(() -> Collections.frequency(after.received(), text) > 1);
        }
    }

    @ParameterizedTest
    @EnumSource
    void atMostOnceNothingComesTwice(StompLibrary with) throws Exception {
        Aftermath after = killConsumerAndBroker(with, "/queue/alerts");

        assertThat(after.received()).containsAll(after.inHand).doesNotHaveDuplicates();
    }

    private Aftermath killConsumerAndBroker(StompLibrary with, String on) throws Exception {
        with.require();
        library = with;
        destination = on;
        ownBroker().config(CONFIG).start();

        Program first = consumer(HANGS_ON);
        Program producer = run("send", destination);
        String inFirstsHand = first.awaitHang();
        first.close();

        Program second = consumer(HANGS_ON);
        String inSecondsHand = second.awaitHang();
        broker().kill();
        second.close();
        producer.close();

        broker().start();
        stomp().sendAll(destination, LAST);
        Program third = consumer(NEVER);
        await("the last message").until(() -> third.printed("got ").contains(LAST));

        List<String> confirmed = producer.printed("confirmed ");
        assertThat(confirmed).hasSizeGreaterThanOrEqualTo(HANGS_ON);
        return new Aftermath(confirmed, List.of(inFirstsHand, inSecondsHand), List.of(first, second, third));
    }

    private Program consumer(int hangsOn) throws IOException {
        Program consumer = run("consume", destination, "" + hangsOn);
        await("the subscription").until(() -> !consumer.printed("subscribed").isEmpty());
        return consumer;
    }

    private Program run(String... words) throws IOException {
        Path output = Files.createTempFile(folder, words[0], ".txt");
        ProcessBuilder program = library.program(broker());
        program.command().addAll(List.of(words));
        program.redirectOutput(output.toFile()).redirectError(ProcessBuilder.Redirect.INHERIT);
        return closeAfterTest(new Program(program.start(), output));
    }

    private record Program(Process process, Path output) implements AutoCloseable {

        /** The rest of each finished line that starts so. */
        List<String> printed(String start) throws IOException {
            String text = Files.readString(output);
            return text.substring(0, text.lastIndexOf('\n') + 1)
                    .lines()
                    .filter(line -> line.startsWith(start))
                    .map(line -> line.substring(start.length()))
                    .toList();
        }

        String awaitHang() {
            return await("the consumer to hang")
                    .until(() -> printed("got "), got -> got.size() == HANGS_ON)
                    .get(HANGS_ON - 1);
        }

        /** Sends SIGKILL. */
        @Override
        public void close() {
            process.destroyForcibly().onExit().join();
        }
    }
}
