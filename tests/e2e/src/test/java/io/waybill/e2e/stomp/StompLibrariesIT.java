package io.waybill.e2e.stomp;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.process.ChildProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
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

    private StompLibrary library;
    private String destination;

    /** What the kills left behind. The last consumer is still running. */
    private record Aftermath(List<String> confirmed, List<String> inHand, List<LibraryClient> consumers) {

        List<String> received() throws IOException {
            List<String> all = new ArrayList<>();
            for (LibraryClient consumer : consumers) {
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

        LibraryClient first = consumer(HANGS_ON);
        LibraryClient producer = run("send", destination);
        String inFirstsHand = first.awaitHang();
        first.kill();

        LibraryClient second = consumer(HANGS_ON);
        String inSecondsHand = second.awaitHang();
        broker().kill();
        second.kill();
        producer.kill();

        broker().start();
        stomp().sendAll(destination, LAST);
        LibraryClient third = consumer(NEVER);
        await("the last message").until(() -> third.printed("got ").contains(LAST));

        List<String> confirmed = producer.printed("confirmed ");
        assertThat(confirmed).hasSizeGreaterThanOrEqualTo(HANGS_ON);
        return new Aftermath(confirmed, List.of(inFirstsHand, inSecondsHand), List.of(first, second, third));
    }

    private LibraryClient consumer(int hangsOn) throws IOException {
        LibraryClient consumer = run("consume", destination, "" + hangsOn);
        await("the subscription").until(() -> !consumer.printed("subscribed").isEmpty());
        return consumer;
    }

    private LibraryClient run(String... words) throws IOException {
        return new LibraryClient(
                closeAfterTest(library.program(broker()).with(words).start()));
    }

    private record LibraryClient(ChildProcess process) {

        /** The rest of each finished line that starts so. */
        List<String> printed(String start) throws IOException {
            return process.lines(start).stream()
                    .map(line -> line.substring(start.length()))
                    .toList();
        }

        String awaitHang() {
            return await("the consumer to hang")
                    .until(() -> printed("got "), got -> got.size() == HANGS_ON)
                    .get(HANGS_ON - 1);
        }

        void kill() {
            process.kill();
        }
    }
}
