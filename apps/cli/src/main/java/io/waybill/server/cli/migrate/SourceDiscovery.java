package io.waybill.server.cli.migrate;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.activemq.advisory.AdvisorySupport;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.command.BrokerId;
import org.apache.activemq.command.BrokerInfo;
import org.apache.activemq.command.BrokerSubscriptionInfo;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.DestinationInfo;
import org.jspecify.annotations.Nullable;

/** Asks Classic what it has, over OpenWire alone, so that neither JMX nor a plugin is needed. */
final class SourceDiscovery {

    private static final int MAX_LISTED = 1_000_000;

    private final MigrationConnection classic;

    SourceDiscovery(MigrationConnection classic) {
        this.classic = classic;
    }

    /** Whether Classic has advisories and lets this user read them. Without them it lists no queue or consumer. */
    boolean isAdvised() throws MigrationException {
        try {
            return !replay(AdvisorySupport.getConnectionAdvisoryTopic(), ConnectionInfo.class)
                    .isEmpty();
        } catch (MigrationException.Refused denied) {
            return false;
        }
    }

    List<String> queues() throws MigrationException {
        return replay(AdvisorySupport.QUEUE_ADVISORY_TOPIC, DestinationInfo.class).stream()
                .filter(DestinationInfo::isAddOperation)
                .map(DestinationInfo::getDestination)
                // A wildcard consumer leaves a queue behind that is named after its pattern.
                .filter(queue -> !queue.isPattern() && !queue.isComposite())
                .map(queue -> queue.getPhysicalName())
                .distinct()
                .sorted()
                .toList();
    }

    boolean hasTopic(ActiveMQTopic topic) throws MigrationException {
        return replay(AdvisorySupport.TOPIC_ADVISORY_TOPIC, DestinationInfo.class).stream()
                .anyMatch(info -> info.isAddOperation() && topic.equals(info.getDestination()));
    }

    List<ConsumerInfo> queueConsumers() throws MigrationException {
        ActiveMQTopic all = new ActiveMQTopic(AdvisorySupport.QUEUE_CONSUMER_ADVISORY_TOPIC_PREFIX + ">");
        return replay(all, ConsumerInfo.class).stream()
                .filter(consumer -> !consumer.isBrowser())
                .toList();
    }

    /** A new consumer of an advisory topic is first told of all that exists. */
    private <T> List<T> replay(ActiveMQTopic topic, Class<T> type) throws MigrationException {
        List<T> found = Collections.synchronizedList(new ArrayList<>());
        classic.release(classic.subscribe(MigrationConnection.consumerOf(topic, MAX_LISTED), dispatch -> {
            Object subject = dispatch.getMessage().getDataStructure();
            if (type.isInstance(subject)) {
                found.add(type.cast(subject));
            }
        }));
        return List.copyOf(found);
    }

    /**
     * Every durable subscription with its selector, which Classic tells only to a bridge with {@code syncDurableSubs}.
     * Null from a version before 5.14, which does not know the question.
     */
    static @Nullable List<MigrationSource> subscriptions(BrokerLogin login) throws MigrationException {
        BrokerInfo bridge = new BrokerInfo();
        bridge.setBrokerId(new BrokerId(Migration.CLIENT_ID));
        bridge.setBrokerName(Migration.CLIENT_ID);
        bridge.setNetworkConnection(true);
        bridge.setNetworkProperties(
                "syncDurableSubs=true\nconsumerTTL=-1\ndynamicallyIncludedDestinations=[topic://>]\n");
        try (MigrationConnection wire =
                MigrationConnection.open(Migration.CLASSIC, login, Migration.CLIENT_ID + "-survey", bridge)) {
            BrokerSubscriptionInfo listed = wire.subscriptions();
            if (listed == null) {
                return null;
            }
            return listed.getSubscriptionInfos() == null
                    ? List.of()
                    : Arrays.stream(listed.getSubscriptionInfos())
                            .filter(info -> info.isDurable() && info.getClientId() != null)
                            .map(MigrationSource::subscription)
                            .sorted(Comparator.comparing(MigrationSource::label))
                            .toList();
        }
    }
}
