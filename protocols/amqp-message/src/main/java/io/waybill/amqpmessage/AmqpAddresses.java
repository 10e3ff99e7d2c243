package io.waybill.amqpmessage;

import io.waybill.core.message.Destination;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Addresses as ActiveMQ Classic has them: a name behind {@code queue://}, {@code topic://} or a temporary kind's prefix. */
public final class AmqpAddresses {

    /** In the order of their codes in the annotations {@code x-opt-jms-dest} and {@code x-opt-jms-reply-to}. */
    private static final List<Destination.Kind> JMS_KINDS = List.of(
            Destination.Kind.QUEUE,
            Destination.Kind.TOPIC,
            Destination.Kind.TEMPORARY_QUEUE,
            Destination.Kind.TEMPORARY_TOPIC);

    private AmqpAddresses() {}

    /** {@code ifBare} is what a terminus's capabilities or a message's annotation say, or else a queue. */
    public static Destination parse(String address, Destination.Kind ifBare) {
        Destination named = Destination.parse(address, ifBare);
        // Qpid JMS takes a reply address without an annotation for a queue's or a topic's name, and prefixes it.
        return Destination.parse(named.name()).filter(Destination::isTemporary).orElse(named);
    }

    public static String format(Destination destination) {
        return destination.toString();
    }

    static Destination.Kind kindOf(@Nullable Object annotation) {
        int code = annotation instanceof Number number ? number.intValue() : 0;
        return JMS_KINDS.get(code >= 0 && code < JMS_KINDS.size() ? code : 0);
    }

    static byte annotationOf(Destination destination) {
        return (byte) JMS_KINDS.indexOf(destination.kind());
    }
}
