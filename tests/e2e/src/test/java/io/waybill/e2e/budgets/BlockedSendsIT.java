package io.waybill.e2e.budgets;

import static io.waybill.support.client.Messages.padded;
import static io.waybill.support.client.Messages.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.client.StompSocket;
import io.waybill.support.client.TextReceiver;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Thousands of producers that wait for no answers send far more than the heap holds to a queue that is full. */
class BlockedSendsIT extends OnSmallHeap {

    @ParameterizedTest(name = "{0} producers send {1} messages of {2} characters, and hang up: {3}")
    @CsvSource({"2000, 100, 10, true", "2000, 30, 2000, true", "1000, 1, 200000, false"})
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
