package io.waybill.core.engine;

import io.waybill.core.message.Destination;

/** ActiveMQ Classic's names for the advisory topics. */
final class AdvisoryTopics {

    static final String MESSAGE_TYPE = "Advisory";

    private static final String PREFIX = "ActiveMQ.Advisory.";

    private AdvisoryTopics() {}

    static boolean includes(Destination destination) {
        return destination.isTopic() && destination.name().startsWith(PREFIX);
    }

    static Destination of(Advisory advisory) {
        if (advisory instanceof Advisory.ConsumerAdded
                || advisory instanceof Advisory.ConsumerRemoved
                || advisory instanceof Advisory.Unsubscribed) {
            return about("Consumer", subject(advisory));
        } else if (advisory instanceof Advisory.ProducerAdded || advisory instanceof Advisory.ProducerRemoved) {
            return about("Producer", subject(advisory));
        } else if (advisory instanceof Advisory.DestinationAdded || advisory instanceof Advisory.DestinationRemoved) {
            Destination subject = subject(advisory);
            return Destination.topic(
                    PREFIX + (subject.isTemporary() ? "Temp" : "") + (subject.isTopic() ? "Topic" : "Queue"));
        } else if (advisory instanceof Advisory.DeadLettered dead) {
            return ofDeadLetters(dead.destination());
        } else if (advisory instanceof Advisory.Expired expired) {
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
    static Destination subject(Advisory advisory) {
        if (advisory instanceof Advisory.ConsumerAdded it) {
            return it.subscription().destination();
        } else if (advisory instanceof Advisory.ConsumerRemoved it) {
            return it.subscription().destination();
        } else if (advisory instanceof Advisory.Unsubscribed it) {
            return it.destination();
        } else if (advisory instanceof Advisory.ProducerAdded it) {
            return it.destination();
        } else if (advisory instanceof Advisory.ProducerRemoved it) {
            return it.destination();
        } else if (advisory instanceof Advisory.DestinationAdded it) {
            return it.destination();
        } else if (advisory instanceof Advisory.DeadLettered it) {
            return it.destination();
        } else if (advisory instanceof Advisory.Expired it) {
            return it.destination();
        }
        return ((Advisory.DestinationRemoved) advisory).destination();
    }

    private static Destination about(String what, Destination subject) {
        return Destination.topic(PREFIX
                + what
                + (subject.isTopic() ? ".Topic." : ".Queue.")
                + subject.name().replace(",", "&sbquo;"));
    }
}
