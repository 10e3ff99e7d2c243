package io.waybill.selector;

import io.waybill.core.message.Message;
import io.waybill.core.message.PropertyMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a selector's names stand for in one message: a JMS header, or else a property. */
final class Identifiers {

    private final Message message;
    private final int redeliveries;
    private boolean searched;
    private @Nullable Map<String, @Nullable Object> decoded;

    Identifiers(Message message, int redeliveries) {
        this.message = message;
        this.redeliveries = redeliveries;
    }

    @Nullable
    Object valueOf(String name) {
        return switch (name) {
            case "JMSDestination" -> message.destination().toString();
            case "JMSReplyTo" -> Objects.toString(message.replyTo(), null);
            case "JMSDeliveryMode" -> message.persistent() ? "PERSISTENT" : "NON_PERSISTENT";
            case "JMSPriority" -> message.priority();
            case "JMSMessageID" -> message.id().toString();
            case "JMSTimestamp" -> message.timestampMs();
            case "JMSCorrelationID" -> message.correlationId();
            case "JMSType" -> message.type();
            case "JMSExpiration" -> message.expiresAtMs();
            case "JMSRedelivered" -> redeliveries > 0;
            case "JMSXDeliveryCount" -> redeliveries + 1;
            case "JMSXGroupID" -> message.group();
            case "JMSXGroupSeq" -> message.groupSequence();
            case "JMSXUserID" -> message.userId() != null ? message.userId() : property(name);
            default -> property(name);
        };
    }

    /** A selector with one name decodes one value; one with thousands still reads the properties only twice. */
    private @Nullable Object property(String name) {
        if (searched && decoded == null) {
            decoded = PropertyMap.decode(message.properties());
        }
        searched = true;
        Object value = decoded == null ? PropertyMap.get(message.properties(), name) : decoded.get(name);
        if (value instanceof Byte || value instanceof Short) {
            return ((Number) value).intValue();
        }
        return value;
    }
}
