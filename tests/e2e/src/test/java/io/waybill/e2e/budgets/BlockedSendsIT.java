package io.waybill.e2e.budgets;

import static io.waybill.support.client.Messages.padded;
import static io.waybill.support.client.Messages.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.waybill.support.client.StompSocket;
import io.waybill.support.client.TextReceiver;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A great many producers that wait for no answers send far more than the heap holds to a queue that is full. */
class BlockedSendsIT extends OnSmallHeap {

    /** In {@code mvn verify} the smallest messages pass their budget, and the others the heap too. */
    static List<Arguments> loads() {
        return FULL
                ? List.of(
                        arguments(2000, 100, 10, true),
                        arguments(2000, 30, 2000, true),
                        arguments(1000, 1, 200_000, false))
                : List.of(
                        arguments(1000, 40, 10, true),
                        arguments(1000, 15, 5000, true),
                        arguments(500, 1, 200_000, false));
    }

    @ParameterizedTest(name = "{0} producers send {1} messages of {2} characters, and hang up: {3}")
    @MethodSource("loads")
    void othersGoOnAndNothingIsLostOrReordered(int producers, int each, int chars, boolean hangUp) throws Exception {
        List<StompSocket> sockets = new ArrayList<>();
        for (int producer = 0; producer < producers; producer++) {
            sockets.add(stomp());
        }
        for (int producer = 0; producer < producers; producer++) {
            StringBuilder frames = new StringBuilder();
            for (int number = 0; number < each; number++) {
                String body = padded(String.valueOf(producer * each + number), chars);
                frames.append(StompSocket.frame("SEND", body, "destination:/queue/full", "persistent:true"));
            }
            sockets.get(producer).write(frames.toString());
        }
        expectAHealthyClientToWork();
        if (hangUp) {
            for (StompSocket socket : sockets) {
                socket.close();
            }
            expectAHealthyClientToWork();
        }

        TextReceiver receiver = consume("full");
        int[] received = new int[producers];
        for (int count = 0; count < producers * each; count++) {
            int label = Integer.parseInt(text(receiver.next()));
            assertThat(label % each).isEqualTo(received[label / each]++);
        }
    }
}
