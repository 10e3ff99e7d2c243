package io.waybill.bench.load;

import io.waybill.bench.check.GroupPlan;

/**
 * The traffic of a workload. Every producer and consumer has a connection of its own.
 *
 * @param ratePerSecond what all producers send together, or {@link #UNPACED}
 */
public record TrafficShape(
        int producers,
        Sending sending,
        int consumers,
        Receiving receiving,
        int groups,
        int bodyBytes,
        int ratePerSecond) {
    public static final int UNPACED = 0;
    /** One blocking producer and one consumer. */
    public static final TrafficShape ONE_BY_ONE =
            of(1, Sending.BLOCKING, Receiving.AUTO_ACK).withConsumers(1);

    static final int TRANSACTION_SIZE = 100;

    /** How a producer learns that its messages are stored. */
    public enum Sending {
        BLOCKING,
        PIPELINED,
        TRANSACTED,
        /** STOMP on a bare socket, with 100 receipts outstanding. */
        STOMP_RECEIPTS,
        /** Qpid JMS with a CompletionListener, and the window of {@link #PIPELINED}. */
        AMQP_PIPELINED
    }

    /** Where consumers read and how they acknowledge. */
    public enum Receiving {
        AUTO_ACK,
        OPTIMIZED_ACK,
        TRANSACTED,
        /** A topic: each consumer is a durable subscriber, with optimized acknowledgements. */
        DURABLE_SUBSCRIPTIONS,
        /** Qpid JMS, which acknowledges each message by itself. */
        AMQP_AUTO_ACK
    }

    /** Messages of 1 KiB in 1,000 groups, sent to four consumers as fast as the broker takes them. */
    public static TrafficShape of(int producers, Sending sending, Receiving receiving) {
        return new TrafficShape(producers, sending, 4, receiving, 1_000, 1_024, UNPACED);
    }

    public TrafficShape withConsumers(int count) {
        return new TrafficShape(producers, sending, count, receiving, groups, bodyBytes, ratePerSecond);
    }

    public TrafficShape withGroups(int count) {
        return new TrafficShape(producers, sending, consumers, receiving, count, bodyBytes, ratePerSecond);
    }

    public TrafficShape withBodyBytes(int bytes) {
        return new TrafficShape(producers, sending, consumers, receiving, groups, bytes, ratePerSecond);
    }

    public TrafficShape withRatePerSecond(int rate) {
        return new TrafficShape(producers, sending, consumers, receiving, groups, bodyBytes, rate);
    }

    public boolean isPaced() {
        return ratePerSecond != UNPACED;
    }

    boolean isTopic() {
        return receiving == Receiving.DURABLE_SUBSCRIPTIONS;
    }

    GroupPlan plan() {
        return new GroupPlan(producers, groups);
    }
}
