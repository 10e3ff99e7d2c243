package io.waybill.bench.load;

import io.waybill.bench.check.GroupPlan;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;

/**
 * The traffic of a workload. Every producer and consumer has a connection of its own.
 *
 * @param ratePerSecond what all producers send together, or {@link #UNPACED}
 * @param sendsGroupIds whether the broker is told the groups; the check knows them from the bodies either way
 */
public record TrafficShape(
        int producers,
        Sending sending,
        int consumers,
        Receiving receiving,
        int groups,
        int bodyBytes,
        int ratePerSecond,
        boolean sendsGroupIds,
        ClientSettings client) {
    public static final int UNPACED = 0;
    /** One blocking producer and one consumer. */
    public static final TrafficShape ONE_BY_ONE =
            of(1, Sending.BLOCKING, Receiving.AUTO_ACK).withConsumers(1);

    /** A body starts with what the check needs. */
    public static final int MIN_BODY_BYTES = BodyHeader.BYTES;
    /** Producers wait when this far ahead of the consumers, so that a steady workload never becomes a backlog. */
    public static final int MAX_LEAD = 20_000;

    static final int TRANSACTION_SIZE = 100;
    static final long SCHEDULED_DELAY_MS = 100;
    /** The property by which {@link Receiving#SELECTORS} choose. */
    static final String CONSUMER_PROPERTY = "consumer";

    /** Consumers may prefetch all that the producers are ahead, and it must fit the client's heap. */
    private static final int MAX_LEAD_BYTES = 256 << 20;

    /** How the stock client is set up. */
    public enum ClientSettings {
        /** With the options that make it cheapest. */
        TUNED,
        /** With a URL that has no options. */
        DEFAULT,
        DEFAULT_OVER_TLS
    }

    /** How a producer learns that its messages are stored. */
    public enum Sending {
        BLOCKING,
        PIPELINED,
        TRANSACTED,
        COMMIT_EACH,
        /** An XA transaction for each message, prepared and then committed. */
        XA,
        /** It never learns it. */
        NON_PERSISTENT,
        /** A blocking send on a connection that is opened for it and closed again. */
        NEW_CONNECTION,
        /** A blocking send, for delivery a little later. */
        SCHEDULED,
        /** A blocking send, and a wait for the reply of {@link Receiving#REPLYING} on a temporary queue. */
        REQUESTING,
        /** STOMP on a bare socket, with a wait for each receipt. */
        STOMP_BLOCKING,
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
        COMMIT_EACH,
        XA,
        PREFETCH_ONE,
        /** It sends each body back to its JMSReplyTo. */
        REPLYING,
        /** It is opened for each message, in {@link LoadConsumers#takeSingly}. */
        NEW_CONSUMER,
        /** One queue, from which each consumer selects its share of the groups. */
        SELECTORS,
        /** Each consumer has a queue for its share of the groups. */
        OWN_QUEUES,
        /** A topic: each consumer is a plain subscriber. */
        SUBSCRIPTIONS,
        /** A topic: each consumer is a durable subscriber, which a tuned client gives optimized acknowledgements. */
        DURABLE_SUBSCRIPTIONS,
        /** A virtual topic: each consumer has a queue with a copy of every message. */
        VIRTUAL_TOPIC,
        /** Qpid JMS, which acknowledges each message by itself. */
        AMQP_AUTO_ACK
    }

    /** Messages of 1 KiB in 1,000 groups, sent to four consumers as fast as the broker takes them. */
    public static TrafficShape of(int producers, Sending sending, Receiving receiving) {
        return new TrafficShape(producers, sending, 4, receiving, 1_000, 1_024, UNPACED, true, ClientSettings.TUNED);
    }

    public TrafficShape withConsumers(int count) {
        return new TrafficShape(
                producers, sending, count, receiving, groups, bodyBytes, ratePerSecond, sendsGroupIds, client);
    }

    public TrafficShape withGroups(int count) {
        return new TrafficShape(
                producers, sending, consumers, receiving, count, bodyBytes, ratePerSecond, sendsGroupIds, client);
    }

    public TrafficShape withBodyBytes(int bytes) {
        return new TrafficShape(
                producers, sending, consumers, receiving, groups, bytes, ratePerSecond, sendsGroupIds, client);
    }

    public TrafficShape withRatePerSecond(int rate) {
        return new TrafficShape(
                producers, sending, consumers, receiving, groups, bodyBytes, rate, sendsGroupIds, client);
    }

    public TrafficShape withoutGroupIds() {
        return new TrafficShape(
                producers, sending, consumers, receiving, groups, bodyBytes, ratePerSecond, false, client);
    }

    public TrafficShape withClient(ClientSettings settings) {
        return new TrafficShape(
                producers, sending, consumers, receiving, groups, bodyBytes, ratePerSecond, sendsGroupIds, settings);
    }

    /** {@link #MAX_LEAD}, or fewer if the bodies are large. */
    public int maxLead() {
        return Math.max(1, Math.min(MAX_LEAD, MAX_LEAD_BYTES / bodyBytes / (isTopic() ? consumers : 1)));
    }

    public boolean isPaced() {
        return ratePerSecond != UNPACED;
    }

    /** Whether every consumer gets every message. */
    public boolean isTopic() {
        return receiving == Receiving.SUBSCRIPTIONS
                || receiving == Receiving.DURABLE_SUBSCRIPTIONS
                || receiving == Receiving.VIRTUAL_TOPIC;
    }

    /** Whether each group is meant for one consumer, which is {@link #consumerOf}. */
    boolean isPartitioned() {
        return receiving == Receiving.SELECTORS || receiving == Receiving.OWN_QUEUES;
    }

    int consumerOf(int group) {
        return group % consumers;
    }

    /** Schedules promise no order, nor do consumers that compete for messages without groups. */
    boolean promisesOrder() {
        return sending != Sending.SCHEDULED && (sendsGroupIds || consumers == 1 || isTopic() || isPartitioned());
    }

    /** Where producers send what is meant for this consumer. */
    ActiveMQDestination target(String name, int consumer) {
        return switch (receiving) {
            case SUBSCRIPTIONS, DURABLE_SUBSCRIPTIONS -> new ActiveMQTopic(name);
            case VIRTUAL_TOPIC -> new ActiveMQTopic("VirtualTopic." + name);
            case OWN_QUEUES -> new ActiveMQQueue(name + "." + consumer);
            default -> new ActiveMQQueue(name);
        };
    }

    /** Where this consumer reads. */
    ActiveMQDestination source(String name, int consumer) {
        ActiveMQDestination target = target(name, consumer);
        return receiving == Receiving.VIRTUAL_TOPIC
                ? new ActiveMQQueue("Consumer." + consumer + "." + target.getPhysicalName())
                : target;
    }

    GroupPlan plan() {
        return new GroupPlan(producers, groups);
    }
}
