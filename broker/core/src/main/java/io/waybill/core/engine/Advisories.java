package io.waybill.core.engine;

import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.PropertyMap;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Tells watchers what happens, and publishes it on the advisory topics while anybody subscribes to them. */
final class Advisories {

    /** Messages have to be read before they can be reported. Past this much, further ones go unreported. */
    private static final long MAX_READING_BYTES = 64 << 20;

    private static final int DEFAULT_PRIORITY = 4;

    private final Engine engine;
    private final EngineSettings settings;
    private final boolean publishes;
    private final List<Consumer<Advisory>> watchers = new ArrayList<>();
    private long readingBytes;

    Advisories(Engine engine, EngineSettings settings) {
        this.engine = engine;
        this.settings = settings;
        this.publishes = settings.policies().broker().advises();
    }

    /** Nothing is told of the advisory topics themselves, or of the broker's own queues. */
    static boolean covers(Destination destination) {
        return !AdvisoryTopics.includes(destination) && !SystemQueues.includes(destination);
    }

    /** Watchers also hear who wants the messages that are held for another broker. */
    static boolean coversConsumersOf(Destination destination) {
        return covers(destination) || SystemQueues.homeOf(destination) != null;
    }

    Runnable watch(Consumer<Advisory> watcher) {
        present().forEach(watcher);
        watchers.add(watcher);
        return () -> watchers.remove(watcher);
    }

    void announce(Advisory advisory) {
        List.copyOf(watchers).forEach(watcher -> watcher.accept(advisory));
        Destination topic = AdvisoryTopics.of(advisory);
        publish(
                advisory,
                topic,
                audience(topic).stream().filter(each -> mayHear(each, advisory)).toList());
    }

    /** A new subscription to advisory topics starts with what is there already. */
    void replay(Dispatcher subscription, Client client) {
        List<Destination> topics = subscription.destination().parts();
        if (publishes && topics.stream().anyMatch(AdvisoryTopics::includes)) {
            Reach reach = new Reach(topics);
            for (Advisory advisory : present()) {
                Destination topic = AdvisoryTopics.of(advisory);
                if (reach.overlaps(new Reach(List.of(topic)))
                        && Access.mayRead(client, topic)
                        && Access.mayHear(client, advisory)) {
                    publish(advisory, topic, List.of(subscription));
                }
            }
        }
    }

    /** The entry is about to expire, to be dead-lettered, or both. */
    void leaving(Dispatcher from, long position, boolean expired, boolean deadLettered) {
        Destination destination = from.destination();
        boolean wanted = Reach.isWide(destination)
                || (expired && !audience(AdvisoryTopics.ofExpiry(destination)).isEmpty())
                || (deadLettered
                        && !audience(AdvisoryTopics.ofDeadLetters(destination)).isEmpty());
        if (!publishes || !wanted || !covers(destination) || from.isHistory()) {
            return;
        }
        if (readingBytes > MAX_READING_BYTES) {
            engine.notices.warn("Messages leave " + destination + " faster than advisories can be made of them");
            return;
        }
        int size = from.backlog.entries().get(position).size();
        readingBytes += size;
        engine.bodies.loadBeforeItLeaves(from.backlog, position, content -> {
            readingBytes -= size;
            if (content != null && covers(content.destination())) {
                Message message = content.message().withoutBody();
                if (expired) {
                    announce(new Advisory.Expired(message, content.destination()));
                }
                if (deadLettered) {
                    announce(new Advisory.DeadLettered(message, content.destination()));
                }
            }
        });
    }

    private List<Advisory> present() {
        List<Advisory> present = new ArrayList<>();
        engine.catalog.all().forEach(destination -> present.add(new Advisory.DestinationAdded(destination)));
        for (Client client : engine.clients.all()) {
            present.add(new Advisory.Connected(client.info));
            client.producers.forEach(
                    (id, destination) -> present.add(new Advisory.ProducerAdded(client.info, id, destination)));
            for (Subscriber subscriber : client.subscribers()) {
                if (coversConsumersOf(subscriber.subscription.destination())) {
                    present.add(new Advisory.ConsumerAdded(client.info, subscriber.subscription));
                }
            }
        }
        return present;
    }

    /** The advisory of a consumer by pattern goes to whoever asks about any destination that the pattern takes in. */
    private List<Dispatcher> audience(Destination topic) {
        if (!publishes) {
            return List.of();
        }
        return topic.hasWildcard()
                ? engine.wildcards.subscriptionsOverlapping(topic)
                : engine.wildcards.subscriptionsOf(topic);
    }

    /** A durable subscriber that is away gets none, since nobody can say what its next user may read. */
    private static boolean mayHear(Dispatcher subscription, Advisory advisory) {
        return subscription.hasSubscribers()
                && Access.mayHear(subscription.roster.all().get(0).subscriber.client, advisory);
    }

    private void publish(Advisory advisory, Destination topic, List<Dispatcher> audience) {
        boolean ofConsumer = advisory instanceof Advisory.ConsumerAdded || advisory instanceof Advisory.ConsumerRemoved;
        if (audience.isEmpty() || (ofConsumer && !covers(AdvisoryTopics.subject(advisory)))) {
            return;
        }
        byte[] properties = PropertyMap.encode(properties(advisory));
        Message message = new Message(
                engine.depot.mint(),
                topic,
                false,
                DEFAULT_PRIORITY,
                engine.clock.wallMs(),
                0,
                null,
                0,
                null,
                null,
                AdvisoryTopics.MESSAGE_TYPE,
                null,
                properties,
                settings.advisories().extras(advisory),
                Body.NONE);
        List<Dispatcher> targets = audience.stream()
                .filter(each -> !each.isHistory() && each.admits(message, null))
                .toList();
        if (!targets.isEmpty() && !engine.capacity.isDiskFullFor(message.size())) {
            engine.depot.store(List.of(new Copy(message, targets)), Depot.Consignor.BROKER, null);
        }
    }

    private Map<String, Object> properties(Advisory advisory) {
        Map<String, Object> properties = new LinkedHashMap<>();
        properties.put("originBrokerId", engine.brokerId());
        properties.put("originBrokerName", settings.brokerName());
        properties.put("originBrokerURL", "vm://" + settings.brokerName());
        if (advisory instanceof Advisory.ConsumerAdded
                || advisory instanceof Advisory.ConsumerRemoved
                || advisory instanceof Advisory.Unsubscribed) {
            properties.put("consumerCount", consumersOf(AdvisoryTopics.subject(advisory)));
        } else if (advisory instanceof Advisory.ProducerAdded || advisory instanceof Advisory.ProducerRemoved) {
            properties.put("producerCount", engine.catalog.producersOf(AdvisoryTopics.subject(advisory)));
        } else if (advisory instanceof Advisory.Expired expired) {
            // Classic's spelling.
            properties.put("orignalMessageId", expired.message().id().toString());
        }
        return properties;
    }

    private int consumersOf(Destination destination) {
        Stream<Dispatcher> backlogs;
        if (destination.isTopic()) {
            backlogs = engine.wildcards.subscriptionsOf(destination).stream();
        } else if (Reach.isWide(destination)) {
            Reach reach = new Reach(destination.parts());
            backlogs = engine.wildcards.queues().filter(queue -> reach.includes(queue.destination()));
        } else {
            backlogs = Stream.ofNullable(engine.dispatchers.existingQueue(destination));
        }
        return backlogs.mapToInt(each -> each.roster.all().size()).sum();
    }
}
