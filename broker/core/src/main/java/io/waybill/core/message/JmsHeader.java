package io.waybill.core.message;

import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The headers that JMS gives every message, by the names that selectors, flows and HTTP know them by. */
public enum JmsHeader {
    MESSAGE_ID("JMSMessageID"),
    DESTINATION("JMSDestination"),
    TIMESTAMP("JMSTimestamp"),
    DELIVERY_COUNT("JMSXDeliveryCount"),
    REDELIVERED("JMSRedelivered"),
    USER_ID("JMSXUserID"),
    DELIVERY_MODE("JMSDeliveryMode"),
    PRIORITY("JMSPriority"),
    EXPIRATION("JMSExpiration"),
    GROUP("JMSXGroupID"),
    GROUP_SEQUENCE("JMSXGroupSeq"),
    CORRELATION_ID("JMSCorrelationID"),
    TYPE("JMSType"),
    REPLY_TO("JMSReplyTo");

    public static final String PERSISTENT = "PERSISTENT";
    public static final String NON_PERSISTENT = "NON_PERSISTENT";
    public static final int DEFAULT_PRIORITY = 4;
    public static final int MAX_PRIORITY = 9;

    private static final Map<String, JmsHeader> BY_KEY =
            Arrays.stream(values()).collect(Collectors.toMap(JmsHeader::key, header -> header));

    private final String key;

    JmsHeader(String key) {
        this.key = key;
    }

    /** Null for the name of a property. */
    public static @Nullable JmsHeader named(String key) {
        return BY_KEY.get(key);
    }

    public String key() {
        return key;
    }

    /** Its value in a message whose first delivery counts as 1. */
    public @Nullable Object of(Message message, int deliveryCount) {
        return switch (this) {
            case MESSAGE_ID -> message.id().toString();
            case DESTINATION -> message.destination().toString();
            case TIMESTAMP -> message.timestampMs();
            case DELIVERY_COUNT -> deliveryCount;
            case REDELIVERED -> deliveryCount > 1;
            case USER_ID -> message.userId();
            case DELIVERY_MODE -> message.persistent() ? PERSISTENT : NON_PERSISTENT;
            case PRIORITY -> message.priority();
            case EXPIRATION -> message.expiresAtMs();
            case GROUP -> message.group();
            case GROUP_SEQUENCE -> message.groupSequence();
            case CORRELATION_ID -> message.correlationId();
            case TYPE -> message.type();
            case REPLY_TO -> Objects.toString(message.replyTo(), null);
        };
    }
}
