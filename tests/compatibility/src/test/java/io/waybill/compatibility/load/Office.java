package io.waybill.compatibility.load;

import static io.waybill.compatibility.fixture.Patience.await;

import io.waybill.compatibility.fixture.Background;
import io.waybill.compatibility.fixture.Broker;
import io.waybill.compatibility.where.Api;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import javax.transaction.xa.XAException;
import org.apache.activemq.ActiveMQConnectionFactory;

/** Nine clerks at one broker, each on a thread of its own. A seed fixes their choices, though not how they interleave. */
public final class Office implements AutoCloseable {

    /** What the broker's configuration must hold. */
    public static final String DESTINATIONS = """
            destinations:
              - queue: load.strict
                ordering: strict
                retry: {attempts: unlimited, delay: 20ms}
              - queue: load.lagging
                stall-after: none
            """;

    /**
     * How hard the clerks work.
     *
     * @param pauseMs a clerk's mean rest after a unit of work
     * @param maxLargeChars of the one letter in ten that is large
     */
    public record Pace(int pauseMs, int maxLargeChars, int unitsPerConnection) {}

    public final History history = new History();

    private final Broker broker;
    private final SplittableRandom random;
    private final Pace pace;
    private final List<Clerk> clerks = new ArrayList<>();
    private final List<Background> shifts = new ArrayList<>();
    private volatile boolean atWork;
    private volatile boolean brokerMayBeGone;
    private volatile boolean draining;

    public Office(Broker broker, SplittableRandom random, Pace pace) {
        this.broker = broker;
        this.random = random;
        this.pace = pace;
        hire("jms", Lane.STICKY, () -> jms(Lane.STICKY, Session.CLIENT_ACKNOWLEDGE));
        for (Lane lane : Lane.values()) {
            hire("jms.tx", lane, () -> jms(lane, Session.SESSION_TRANSACTED));
        }
        for (Lane lane : List.of(Lane.STICKY, Lane.STRICT)) {
            hire("xa", lane, () -> new XaDesk(broker.openWirePort(), lane));
        }
        hire("stomp.tx", Lane.STICKY, () -> new StompDesk(broker.stompPort(), Lane.STICKY, true));
        hire("stomp", Lane.STRICT, () -> new StompDesk(broker.stompPort(), Lane.STRICT, false));
    }

    /** Returns once every clerk has connected and recovered. None sends before, so the subscription misses nothing. */
    public void open() throws Exception {
        atWork = true;
        brokerMayBeGone = false;
        CountDownLatch connected = new CountDownLatch(clerks.size());
        clerks.forEach(clerk -> shifts.add(Background.run(() -> shift(clerk, connected))));
        workUntil("every clerk to connect", () -> connected.getCount() == 0);
    }

    /** Waits for that many more confirmed sends, however slowly they come, or else for the condition. */
    public void workFor(int sends, Callable<Boolean> orUntil) throws Exception {
        long goal = history.confirmedSends() + sends;
        for (long sent = history.confirmedSends(); sent < goal && !orUntil.call(); sent = history.confirmedSends()) {
            long before = sent;
            workUntil("sends to go on", () -> history.confirmedSends() > before || orUntil.call());
        }
    }

    /** Fails as soon as a clerk does. */
    private void workUntil(String what, Callable<Boolean> reached) throws Exception {
        await(what).until(() -> {
            for (Background shift : shifts) {
                if (shift.isDone()) {
                    shift.join();
                }
            }
            return reached.call();
        });
    }

    /** Lets the broker end, and waits for the clerks to notice. At any other time a failed call fails the test. */
    public void through(Background.Task endOfTheBroker) throws Exception {
        brokerMayBeGone = true;
        endOfTheBroker.run();
        close();
    }

    /** Empties the broker, and makes the checks that need the whole history. */
    public void drain() throws Exception {
        draining = true;
        // A last send may still be on its way, so the broker must also be empty after the clerks have stopped.
        do {
            if (shifts.isEmpty()) {
                open();
            }
            workUntil("the broker to be empty", this::isBrokerEmpty);
            close();
        } while (!isBrokerEmpty());
        history.checkComplete();
    }

    @Override
    public void close() throws Exception {
        atWork = false;
        while (!shifts.isEmpty()) {
            shifts.remove(0).join();
        }
    }

    private boolean isBrokerEmpty() throws Exception {
        return new Api(broker).metric("waybill_depth") == 0;
    }

    private void shift(Clerk clerk, CountDownLatch connected) throws Exception {
        try {
            clerk.connect();
            connected.countDown();
            while (atWork) {
                clerk.work(draining || connected.getCount() > 0);
                clerk.perhapsReconnect();
            }
        } catch (JMSException | XAException | IOException failure) {
            if (!brokerMayBeGone) {
                throw failure;
            }
        } finally {
            clerk.disconnect();
        }
    }

    private void hire(String kind, Lane lane, Clerk.Connector connector) {
        clerks.add(new Clerk(kind + "@" + lane, lane, connector, history, random.split(), pace));
    }

    private Desk jms(Lane lane, int ackMode) throws JMSException {
        String url = JmsDesk.url(broker.openWirePort(), lane == Lane.STRICT ? 0 : -1);
        return new JmsDesk(new ActiveMQConnectionFactory(url), lane, ackMode);
    }
}
