package io.waybill.core.engine.feature.advisory;

import io.waybill.core.engine.api.BrokerEvent;
import io.waybill.core.engine.routing.DestinationMatcher;
import io.waybill.core.message.Destination;
import java.util.stream.Stream;

/** ActiveMQ Classic's names for the advisory topics. */
final class AdvisoryTopics {

    static final String MESSAGE_TYPE = "Advisory";

    private static final String PREFIX = Destination.ADVISORY_PREFIX;

    static final DestinationMatcher OF_PERMANENT_DESTINATIONS = matcher("Queue", "Topic");
    static final DestinationMatcher OF_CLIENTS = matcher("Connection", "Producer.>", "Consumer.>");

    private AdvisoryTopics() {}

    private static DestinationMatcher matcher(String... names) {
        return new DestinationMatcher(
                Stream.of(names).map(name -> Destination.topic(PREFIX + name)).toList());
    }

    static Destination of(BrokerEvent advisory) {
        if (advisory instanceof BrokerEvent.ConsumerAdded
                || advisory instanceof BrokerEvent.ConsumerRemoved
                || advisory instanceof BrokerEvent.Unsubscribed) {
            return about("Consumer", subject(advisory));
        } else if (advisory instanceof BrokerEvent.ProducerAdded || advisory instanceof BrokerEvent.ProducerRemoved) {
            return about("Producer", subject(advisory));
        } else if (advisory instanceof BrokerEvent.DestinationAdded
                || advisory instanceof BrokerEvent.DestinationRemoved) {
            Destination subject = subject(advisory);
            return Destination.topic(
                    PREFIX + (subject.isTemporary() ? "Temp" : "") + (subject.isTopic() ? "Topic" : "Queue"));
        } else if (advisory instanceof BrokerEvent.DeadLettered dead) {
            return ofDeadLetters(dead.destination());
        } else if (advisory instanceof BrokerEvent.Expired expired) {
            return ofExpiry(expired.destination());
        }
        return Destination.topic(PREFIX + "Connection");
    }

    static Destination ofDeadLetters(Destination destination) {
        return about("MessageDLQd", destination);
    }

    static Destination ofExpiry(Destination destination) {
        return about("Expired", destination);
    }

    /** The destination that it is about, unless it is about a connection. */
    static Destination subject(BrokerEvent advisory) {
        if (advisory instanceof BrokerEvent.ConsumerAdded it) {
            return it.subscription().destination();
        } else if (advisory instanceof BrokerEvent.ConsumerRemoved it) {
            return it.subscription().destination();
        } else if (advisory instanceof BrokerEvent.Unsubscribed it) {
            return it.destination();
        } else if (advisory instanceof BrokerEvent.ProducerAdded it) {
            return it.destination();
        } else if (advisory instanceof BrokerEvent.ProducerRemoved it) {
            return it.destination();
        } else if (advisory instanceof BrokerEvent.DestinationAdded it) {
            return it.destination();
        } else if (advisory instanceof BrokerEvent.DeadLettered it) {
            return it.destination();
        } else if (advisory instanceof BrokerEvent.Expired it) {
            return it.destination();
        }
        return ((BrokerEvent.DestinationRemoved) advisory).destination();
    }

    private static Destination about(String what, Destination subject) {
        return Destination.topic(PREFIX
                + what
                + (subject.isTopic() ? ".Topic." : ".Queue.")
                + subject.name().replace(",", "&sbquo;"));
    }
}
