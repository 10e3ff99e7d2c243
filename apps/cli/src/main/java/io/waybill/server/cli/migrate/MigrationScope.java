package io.waybill.server.cli.migrate;

import java.util.List;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.filter.DestinationFilter;

/**
 * What the user asked to have moved.
 *
 * @param queues names or patterns; empty for every queue
 * @param subscriptions each as {@code clientId:name}
 * @param scheduled whether scheduled messages move, which costs them what Classic does not tell of them
 */
public record MigrationScope(
        List<String> queues, List<String> subscriptions, boolean allSubscriptions, boolean scheduled) {

    boolean includes(MigrationSource source) {
        if (!source.isQueue()) {
            return allSubscriptions || subscriptions.contains(source.label());
        }
        return queues.isEmpty() || queues.stream().anyMatch(pattern -> matches(pattern, source));
    }

    static boolean matches(String pattern, MigrationSource queue) {
        return DestinationFilter.parseFilter(new ActiveMQQueue(pattern)).matches(queue.address());
    }

    /** Whether the queues can be found with no list of them. */
    boolean namesEachQueue() {
        return !queues.isEmpty()
                && queues.stream().map(ActiveMQQueue::new).noneMatch(name -> name.isPattern() || name.isComposite());
    }

    boolean wantsSubscriptions() {
        return allSubscriptions || !subscriptions.isEmpty();
    }
}
