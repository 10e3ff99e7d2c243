package io.waybill.bench.workload;

import io.waybill.bench.broker.Instance;
import io.waybill.bench.broker.Setup;
import io.waybill.bench.check.Verdict;
import io.waybill.bench.load.Client;
import io.waybill.bench.load.Consumers;
import io.waybill.bench.load.Failures;
import io.waybill.bench.load.Producers;
import io.waybill.bench.load.Shape;
import io.waybill.bench.load.Shape.Receiving;
import io.waybill.bench.load.Shape.Sending;
import io.waybill.bench.report.Figure;
import io.waybill.bench.report.Figure.Bound;
import io.waybill.bench.report.Figure.Detail;
import io.waybill.bench.report.Figure.Unit;
import io.waybill.bench.workload.Outcome.Reading;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;

/**
 * What a few groups that always fail cost the others on a strict queue. Both sides of the comparison send to all
 * groups and count the messages of the same healthy ones.
 */
final class Strict implements Workload.Warm {
    private static final int FAILING_GROUPS = 10;
    private static final Shape SHAPE = Shape.of(4, Sending.PIPELINED, Receiving.AUTO_ACK);
    private static final Figure RATE_KEPT = new Figure("healthy groups' rate kept", Unit.PERCENT, new Bound(90));
    private static final Figure RATE_CALM = new Figure("their rate with none failing", Unit.PER_SECOND, new Detail());
    private static final Figure RATE_FAILING = new Figure("their rate with 10 failing", Unit.PER_SECOND, new Detail());
    private static final Figure ATTEMPTS = new Figure("failed attempts", Unit.PER_SECOND, new Detail());

    /** Gives each leg a queue that no earlier one has touched. */
    private final AtomicInteger legs = new AtomicInteger();

    private record Leg(long healthyMessages, long failedAttempts, double seconds, Verdict verdict) {
        Leg plus(Leg other) {
            return new Leg(
                    healthyMessages + other.healthyMessages,
                    failedAttempts + other.failedAttempts,
                    seconds + other.seconds,
                    verdict.plus(other.verdict));
        }

        double rate() {
            return healthyMessages / seconds;
        }
    }

    @Override
    public String name() {
        return "strict";
    }

    @Override
    public String description() {
        return "4 pipelined producers on a strict queue, consumers with `maximumRedeliveries=0`; the rate of 990 groups"
                + " while the other 10 always fail and are retried every 100 ms, against their rate while none fails";
    }

    @Override
    public Setup setup() {
        return Setup.STRICT;
    }

    /** The order calm, failing, failing, calm lets a machine that speeds up or slows down favour neither side. */
    @Override
    public Outcome run(Instance broker, Method method, Duration ramp, Duration measured)
            throws JMSException, InterruptedException {
        Duration half = measured.dividedBy(2);
        Leg opening = leg(broker, method, ramp, half, 0);
        Leg failing =
                leg(broker, method, ramp, half, FAILING_GROUPS).plus(leg(broker, method, ramp, half, FAILING_GROUPS));
        Leg calm = opening.plus(leg(broker, method, ramp, half, 0));
        return new Outcome(
                List.of(
                        new Reading(RATE_KEPT, 100 * failing.rate() / calm.rate()),
                        new Reading(RATE_CALM, calm.rate()),
                        new Reading(RATE_FAILING, failing.rate()),
                        new Reading(ATTEMPTS, failing.failedAttempts() / failing.seconds())),
                calm.verdict().plus(failing.verdict()));
    }

    private Leg leg(Instance broker, Method method, Duration ramp, Duration measured, int failingGroups)
            throws JMSException, InterruptedException {
        String queue = name() + "." + legs.incrementAndGet();
        try (Client client = method.clientOf(broker)) {
            Failures failures = new Failures(failingGroups);
            Consumers consumers = new Consumers(client, SHAPE, queue, failures);
            Producers producers = new Producers(client, SHAPE, queue);
            LongSupplier heldUp = () -> producers.sentToFirstGroups(failingGroups);
            LongSupplier healthy = () -> producers.sent() - producers.sentToFirstGroups(FAILING_GROUPS);
            producers.keepPaceWith(() -> consumers.consumed() + heldUp.getAsLong());

            producers.sendFor(ramp);
            consumers.awaitConsumed(producers.sent() - heldUp.getAsLong());
            long healthyInRamp = healthy.getAsLong();
            failures.takeAttempts();

            long startNs = System.nanoTime();
            producers.sendFor(measured);
            consumers.awaitConsumed(producers.sent() - heldUp.getAsLong());
            double seconds = Stopwatch.secondsSince(startNs);
            long[] attempts = failures.takeAttempts();
            requireSteadyRetries(attempts, measured);

            // The failing groups recover, so that their messages too are checked for loss and order.
            failures.end();
            consumers.awaitConsumed(producers.sent());
            return new Leg(
                    healthy.getAsLong() - healthyInRamp,
                    LongStream.of(attempts).sum(),
                    seconds,
                    consumers.finish(producers.sentByProducer()));
        }
    }

    /** A broker that put off the retries would look better than it is. */
    private static void requireSteadyRetries(long[] attemptsByGroup, Duration measured) {
        for (long attempts : attemptsByGroup) {
            if (attempts < measured.toSeconds()) {
                throw new IllegalStateException(
                        "a failing group was tried only " + attempts + " times in " + measured.toSeconds() + " s");
            }
        }
    }
}
