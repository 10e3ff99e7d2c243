package io.waybill.bench.workload;

import io.waybill.bench.broker.BrokerInstallation;
import io.waybill.bench.broker.BrokerSetup;
import io.waybill.bench.check.DeliveryFaults;
import io.waybill.bench.load.FailingGroups;
import io.waybill.bench.load.LoadClient;
import io.waybill.bench.load.LoadConsumers;
import io.waybill.bench.load.LoadProducers;
import io.waybill.bench.load.TrafficShape;
import io.waybill.bench.load.TrafficShape.Receiving;
import io.waybill.bench.load.TrafficShape.Sending;
import io.waybill.bench.report.Metric;
import io.waybill.bench.report.Metric.Bound;
import io.waybill.bench.report.Metric.Detail;
import io.waybill.bench.report.Metric.Unit;
import io.waybill.bench.workload.Measurement.Reading;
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
final class StrictGroupsWorkload implements BenchWorkload.Warm {
    private static final int FAILING_GROUPS = 10;
    private static final TrafficShape SHAPE = TrafficShape.of(4, Sending.PIPELINED, Receiving.AUTO_ACK);
    private static final Metric RATE_KEPT = new Metric("healthy groups' rate kept", Unit.PERCENT, new Bound(90));
    private static final Metric RATE_CALM = new Metric("their rate with none failing", Unit.PER_SECOND, new Detail());
    private static final Metric RATE_FAILING = new Metric("their rate with 10 failing", Unit.PER_SECOND, new Detail());
    private static final Metric ATTEMPTS = new Metric("failed attempts", Unit.PER_SECOND, new Detail());

    /** Gives each leg a queue that no earlier one has touched. */
    private final AtomicInteger legs = new AtomicInteger();

    private record Leg(long healthyMessages, long failedAttempts, double seconds, DeliveryFaults faults) {
        Leg plus(Leg other) {
            return new Leg(
                    healthyMessages + other.healthyMessages,
                    failedAttempts + other.failedAttempts,
                    seconds + other.seconds,
                    faults.plus(other.faults));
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
    public BrokerSetup setup() {
        return BrokerSetup.STRICT;
    }

    /** The order calm, failing, failing, calm lets a machine that speeds up or slows down favour neither side. */
    @Override
    public Measurement run(BrokerInstallation broker, RunParameters method, Duration ramp, Duration measured)
            throws JMSException, InterruptedException {
        Duration half = measured.dividedBy(2);
        Leg opening = leg(broker, method, ramp, half, 0);
        Leg failing =
                leg(broker, method, ramp, half, FAILING_GROUPS).plus(leg(broker, method, ramp, half, FAILING_GROUPS));
        Leg calm = opening.plus(leg(broker, method, ramp, half, 0));
        return new Measurement(
                List.of(
                        new Reading(RATE_KEPT, 100 * failing.rate() / calm.rate()),
                        new Reading(RATE_CALM, calm.rate()),
                        new Reading(RATE_FAILING, failing.rate()),
                        new Reading(ATTEMPTS, failing.failedAttempts() / failing.seconds())),
                calm.faults().plus(failing.faults()));
    }

    private Leg leg(
            BrokerInstallation broker, RunParameters method, Duration ramp, Duration measured, int failingGroups)
            throws JMSException, InterruptedException {
        String queue = name() + "." + legs.incrementAndGet();
        try (LoadClient client = method.clientOf(broker)) {
            FailingGroups failures = new FailingGroups(failingGroups);
            LoadConsumers consumers = new LoadConsumers(client, SHAPE, queue, failures);
            LoadProducers producers = new LoadProducers(client, SHAPE, queue);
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
