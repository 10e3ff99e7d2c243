package io.waybill.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Subscriber;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.ConsumerPolicy;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.DispatchPolicy;
import io.waybill.core.policy.Ordering;
import org.junit.jupiter.api.Test;

class OfflineSubscriptionsTest {
    private static final int LIMIT_MS = 2000;

    /** The broker looks four times a second. */
    private static final int SLACK_MS = 300;

    private final SteppedBroker broker = new SteppedBroker(DestinationPolicy.DEFAULT.with(new DispatchPolicy(
            Ordering.STICKY,
            false,
            false,
            new ConsumerPolicy(
                    ConsumerPolicy.CLIENTS_OWN,
                    ConsumerPolicy.CLIENTS_OWN,
                    false,
                    ConsumerPolicy.DispatchStart.AT_ONCE,
                    ConsumerPolicy.AckWatch.OLDEST_MESSAGE,
                    LIMIT_MS))));
    private final Session client = broker.connect();

    OfflineSubscriptionsTest() throws Refusal {}

    @Test
    void onlyTimeWithoutASubscriberCountsAndTheShortestVisitStartsItAgain() throws Refusal {
        Subscriber present = subscribe();
        broker.step(2 * LIMIT_MS);
        present.close(null);
        broker.step(LIMIT_MS - SLACK_MS);
        assertThat(exists(broker)).isTrue();

        subscribe().close(null);
        broker.step(LIMIT_MS - 1);
        assertThat(exists(broker)).isTrue();

        broker.step(SLACK_MS);
        assertThat(exists(broker)).isFalse();
    }

    @Test
    void theTimeStartsAgainWithTheBroker() throws Refusal {
        subscribe().close(null);
        broker.step(LIMIT_MS - SLACK_MS);

        SteppedBroker restarted = broker.crashedAfter(Long.MAX_VALUE);

        restarted.step(LIMIT_MS - SLACK_MS);
        assertThat(exists(restarted)).isTrue();
        restarted.step(2 * SLACK_MS);
        assertThat(exists(restarted)).isFalse();
    }

    private Subscriber subscribe() throws Refusal {
        return client.subscribe(
                new Subscription("consumer", Destination.topic("prices"), "audit", null, 10, 0, false, false, false),
                new SteppedBroker.Taker());
    }

    private static boolean exists(SteppedBroker on) {
        return on.engine.inspector().subscription("client-1", "audit") != null;
    }
}
