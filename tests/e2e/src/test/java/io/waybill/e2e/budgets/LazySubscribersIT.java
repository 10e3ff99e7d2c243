package io.waybill.e2e.budgets;

import io.waybill.support.client.TextReceiver;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** With DUPS_OK a subscriber acknowledges only at half its prefetch of 32,767, which is more than its share of the heap. */
class LazySubscribersIT extends OnSmallHeap {

    private static final int SUBSCRIBERS = 10;
    private static final int MESSAGES = 14_000;

    @Override
    int heapMegabytes() {
        return 128;
    }

    @Test
    void eachGetsEveryMessageInOrder() throws Exception {
        List<TextReceiver> subscribers = new ArrayList<>();
        for (int i = 0; i < SUBSCRIBERS; i++) {
            subscribers.add(client().ackMode(Session.DUPS_OK_ACKNOWLEDGE).consume("topic://news"));
        }
        List<String> texts =
                IntStream.range(0, MESSAGES).mapToObj(Integer::toString).toList();

        sender("topic://news").persistent(false).send(texts);

        for (int from = 0; from < MESSAGES; from += 1000) {
            for (TextReceiver subscriber : subscribers) {
                subscriber.expect(texts.subList(from, from + 1000));
            }
        }
    }
}
