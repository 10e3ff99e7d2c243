package io.waybill.stomp.codec;

import static io.waybill.stomp.codec.BadFrameException.brief;

import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.PropertyMap;
import org.jspecify.annotations.Nullable;

/** Makes a message of a SEND. Headers that mean nothing to the broker become string properties. */
final class StompMessageReader {

    private static final int DEFAULT_PRIORITY = 4;
    private static final int MAX_PRIORITY = 9;

    private final String producer;
    private final StompDestinations destinations;
    private long sequence;

    StompMessageReader(String connectionId, StompDestinations destinations) {
        // JMS clients expect a session's and a producer's number after the connection's id.
        this.producer = connectionId + ":1:1";
        this.destinations = destinations;
    }

    Message read(Frame frame) {
        Destination destination =
                destinations.parse(frame.require("destination", "SEND received without a Destination specified!"));
        boolean persistent = frame.takeFlag("persistent");
        int priority = Math.max(0, Math.min(MAX_PRIORITY, frame.takeInt("priority", DEFAULT_PRIORITY)));
        long timestampMs = frame.takeNumber("timestamp", System.currentTimeMillis(), 0, Long.MAX_VALUE);
        long expiresAtMs = frame.takeNumber("expires", 0, 0, Long.MAX_VALUE);
        String group = frame.take("JMSXGroupID");
        int groupSequence = frame.takeInt("JMSXGroupSeq", 0);
        String correlationId = either(frame.take("correlation-id"), frame.take("JMSCorrelationID"));
        String type = either(frame.take("type"), frame.take("JMSType"));
        Destination replyTo = replyTo(frame);
        Body body = body(frame);
        // A client that forwards a MESSAGE sends these back, and none may be forged.
        frame.headers().keySet().removeIf(StompMessageWriter.SET_BY_THE_BROKER::contains);
        return new Message(
                new MessageId(producer, ++sequence),
                destination,
                persistent,
                priority,
                timestampMs,
                expiresAtMs,
                group,
                groupSequence,
                correlationId,
                replyTo,
                type,
                null,
                PropertyMap.encode(frame.headers()),
                Message.NO_BYTES,
                body);
    }

    private static @Nullable String either(@Nullable String preferred, @Nullable String other) {
        return preferred != null ? preferred : other;
    }

    /** One without a prefix stays a property, and so reaches a STOMP subscriber as it was written. */
    private @Nullable Destination replyTo(Frame frame) {
        String text = frame.headers().get("reply-to");
        Destination destination = text == null ? null : destinations.parsePrefixed(text);
        if (destination != null) {
            frame.take("reply-to");
        }
        return destination;
    }

    /** What is not UTF-8 would not survive as text, so it is bytes even without a content-length. */
    private static Body body(Frame frame) {
        boolean sized = frame.take("content-length") != null;
        Body map = sized ? null : transformed(frame);
        if (map != null) {
            return map;
        }
        String asked = frame.headers().get("amq-msg-type");
        if (asked == null) {
            return sized || !StompBodies.isUtf8(frame.body())
                    ? StompBodies.bytes(frame.body())
                    : StompBodies.text(frame.body());
        }
        if (asked.equalsIgnoreCase("bytes")) {
            return StompBodies.bytes(frame.body());
        }
        if (!asked.equalsIgnoreCase("text")) {
            throw new BadFrameException("The amq-msg-type header must be text or bytes, and is '" + brief(asked) + "'");
        }
        if (!StompBodies.isUtf8(frame.body())) {
            throw new BadFrameException("The amq-msg-type header says text, and the body is not UTF-8");
        }
        return StompBodies.text(frame.body());
    }

    /** As in ActiveMQ Classic, a body that cannot be transformed stays as it is, and a property says why. */
    private static @Nullable Body transformed(Frame frame) {
        String header = frame.headers().get(Transformation.HEADER);
        Transformation transformation = Transformation.ofSend(header);
        try {
            if (transformation != null) {
                return transformation.read(frame.body());
            }
            if (header != null && header.startsWith("jms-object-")) {
                frame.headers().put(Transformation.ERROR_HEADER, "Waybill makes no Java objects");
            }
        } catch (IllegalArgumentException e) {
            frame.headers().put(Transformation.ERROR_HEADER, brief(String.valueOf(e.getMessage())));
        }
        return null;
    }
}
