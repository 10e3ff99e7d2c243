package io.waybill.monitoring;

import io.waybill.core.message.Destination;
import io.waybill.core.status.SubscriberFigures;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;

/** The names of one broker's MBeans, as ActiveMQ spells them. Some tools match on the order of the keys. */
final class BeanNames {

    private final String broker;

    BeanNames(MonitoredBroker broker) {
        this.broker = broker.jmxDomain() + ":type=Broker,brokerName=" + encode(broker.name());
    }

    ObjectName broker() {
        return parse(broker);
    }

    ObjectName health() {
        return parse(broker + ",service=Health");
    }

    ObjectName of(Destination destination) {
        return parse(text(destination));
    }

    ObjectName of(SubscriberFigures subscriber) {
        String consumer = subscriber.durableName() == null
                ? String.valueOf(subscriber.consumerId())
                : "Durable(" + subscriber.clientId() + ":" + subscriber.durableName() + ")";
        return parse(text(subscriber.destination()) + ",endpoint=Consumer,clientId=" + encode(subscriber.clientId())
                + ",consumerId=" + encode(consumer));
    }

    static String typeOf(Destination destination) {
        return destination.isTopic() ? "Topic" : "Queue";
    }

    /** It cannot be undone, and two names may come out the same. The odd entity for = is ActiveMQ's. */
    static String encode(String part) {
        StringBuilder encoded = new StringBuilder(part.length());
        for (int i = 0; i < part.length(); i++) {
            switch (part.charAt(i)) {
                case ':', ',', '\'', '"', '\n' -> encoded.append('_');
                case '?' -> encoded.append("&qe;");
                case '=' -> encoded.append("&amp;");
                case '*' -> encoded.append("&ast;");
                default -> encoded.append(part.charAt(i));
            }
        }
        return encoded.toString();
    }

    private String text(Destination destination) {
        return broker + ",destinationType=" + typeOf(destination) + ",destinationName=" + encode(destination.name());
    }

    private static ObjectName parse(String name) {
        try {
            return new ObjectName(name);
        } catch (MalformedObjectNameException e) {
            throw new IllegalStateException("Encoding left a name that JMX refuses: " + name, e);
        }
    }
}
