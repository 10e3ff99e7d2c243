package io.waybill.server.cli.migrate;

import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.command.ConsumerInfo;
import org.jspecify.annotations.Nullable;

/**
 * A queue or a durable subscription on Classic.
 *
 * @param destination the queue's name, or the subscription's topic, which may be a pattern
 * @param clientId null for a queue, as {@code name} is
 */
public record MigrationSource(
        String destination,
        @Nullable String clientId,
        @Nullable String name,
        @Nullable String selector,
        boolean noLocal) {

    static MigrationSource queue(String name) {
        return new MigrationSource(name, null, null, null, false);
    }

    static MigrationSource subscription(ConsumerInfo info) {
        return new MigrationSource(
                info.getDestination().getPhysicalName(),
                info.getClientId(),
                info.getSubscriptionName(),
                info.getSelector(),
                info.isNoLocal());
    }

    public boolean isQueue() {
        return clientId == null;
    }

    /** What the user calls it. */
    public String label() {
        return isQueue() ? destination : clientId + ":" + name;
    }

    ActiveMQDestination address() {
        return isQueue() ? new ActiveMQQueue(destination) : new ActiveMQTopic(destination);
    }

    /** A durable consumer must repeat the topic, selector and noLocal exactly, or Classic deletes the backlog. */
    ConsumerInfo consumer(int prefetch) {
        ConsumerInfo info = MigrationConnection.consumerOf(address(), prefetch);
        info.setSubscriptionName(name);
        info.setSelector(selector);
        info.setNoLocal(noLocal);
        return info;
    }

    @Override
    public String toString() {
        return (isQueue() ? "queue " : "subscription ") + label();
    }
}
