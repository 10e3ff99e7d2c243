package io.waybill.core.engine;

import static io.waybill.core.policy.DestinationPolicy.UNLIMITED;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.BrokerLimits;
import io.waybill.core.policy.DestinationPolicy;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** So many clients connect together that their lists of temporary destinations do not fit into the heap at once. */
class TemporaryListingTest {
    private static final int TEMPORARIES = 500;

    private final SteppedBroker broker =
            new SteppedBroker(DestinationPolicy.DEFAULT, new BrokerLimits(16 << 20, UNLIMITED, 1000, 64 << 20));
    private final List<Watcher> watchers = new ArrayList<>();

    TemporaryListingTest() throws Refusal {
        Session owner = broker.connect();
        for (int i = 0; i < TEMPORARIES; i++) {
            owner.createTemporary(new Destination(Destination.Kind.TEMPORARY_QUEUE, "reply-" + i));
        }
        for (int i = 0; i < 50; i++) {
            watchers.add(new Watcher());
        }
    }

    @Test
    void thoseThatReadHearOfAll() {
        for (int i = 0; i < 20; i++) {
            broker.step(500);
            watchers.forEach(Watcher::read);
        }

        assertThat(watchers).allMatch(each -> !each.disconnected && each.told == TEMPORARIES);
    }

    @Test
    void thoseThatDoNotReadAreNotWaitedForLong() {
        broker.step(5000);

        assertThat(watchers).noneMatch(each -> each.session.isBusy()).anyMatch(each -> each.disconnected);
    }

    private final class Watcher extends Silence {
        final Session session = broker.connect(this);
        int told;
        long unreadBytes;
        boolean disconnected;

        Watcher() throws Refusal {
            session.watchTemporaries((destination, owner, exists) -> told++);
        }

        void read() {
            session.flushed(unreadBytes);
            unreadBytes = 0;
        }

        @Override
        public void flush(long messageBytes) {
            unreadBytes += messageBytes;
        }

        @Override
        public void disconnect(String reason) {
            disconnected = true;
        }
    }
}
