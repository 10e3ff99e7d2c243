package io.waybill.amqpmessage;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.JmsHeader;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.PropertyMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes messages of what one link's sender transfers. Not for use by two threads at once. */
public final class AmqpMessageReader {

    /** An id, a group, a subject or a user of this length still fits OpenWire's strings. */
    static final int MAX_HEADER_CHARS = 16_384;

    /** Qpid JMS names a producer's link by its id, which ends in three numbers, and then its address. */
    private static final Pattern QPID_JMS_LINK =
            Pattern.compile("qpid-jms:sender:(?:ID:)?(.{1,256}?(?::[0-9]{1,18}){3}):(?![0-9]{1,18}:)");

    private static final int MAX_SEQUENCE_DIGITS = 18;

    private final @Nullable String qpidProducer;
    private @Nullable String mintingProducer;
    private long minted;

    public AmqpMessageReader(String linkName) {
        Matcher link = QPID_JMS_LINK.matcher(linkName);
        qpidProducer = link.lookingAt() ? "ID:" + link.group(1) : null;
    }

    /**
     * Reads the headers and properties, and leaves the body unread.
     *
     * @param encoded all the transfers of one delivery; the message keeps the array, so nobody may write to it afterwards
     * @param target the link's, or null for the anonymous relay
     * @throws Refusal {@code UNSUPPORTED} if it is malformed, {@code NO_ROOM} if it is over a limit, and {@code
     *     INVALID_DESTINATION} if it has nowhere to go
     */
    public Message read(byte[] encoded, @Nullable Destination target, long nowMs) throws Refusal {
        try {
            var sent = new SentMessage(encoded);
            Destination to = sent.to();
            Destination destination = target != null ? target : to;
            if (destination == null) {
                throw new Refusal(
                        Refusal.Kind.INVALID_DESTINATION, "A message on a link without a target needs a 'to' address");
            }
            // Every delivery reads these, so they are checked while the sender can still be told.
            sent.deliveryCount();
            sent.firstAcquirer();
            sent.annotation(AmqpNames.JMS_TYPE);
            sent.annotation(AmqpNames.REPLY_TO_KIND);
            byte[] properties = PropertyMap.encode(sent.properties());
            if (properties.length > PropertyMap.MAX_ENTRIES) {
                // Another broker must still take them once a conversion has added its own.
                PropertyMap.validate(PropertyMap.with(properties, AmqpNames.NATIVE, true));
            }
            return Message.builder(id(bounded(sent.messageId(), "message-id")), destination)
                    .persistent(sent.durable())
                    .priority(Math.min(sent.priority(), JmsHeader.MAX_PRIORITY))
                    .timestampMs(sent.creationTimeMs())
                    .expiresAtMs(timeOrDelay(sent.expiryTimeMs(), sent.ttlMs(), nowMs))
                    .deliveryTimeMs(timeOrDelay(
                            sent.numberAnnotation(AmqpNames.DELIVERY_TIME),
                            sent.numberAnnotation(AmqpNames.DELIVERY_DELAY),
                            nowMs))
                    .group(bounded(sent.group(), "group-id"))
                    .groupSequence(sent.groupSequence())
                    .correlationId(bounded(sent.correlationId(), "correlation-id"))
                    .replyTo(sent.replyTo())
                    .type(bounded(sent.subject(), "subject"))
                    .userId(bounded(sent.userId(), "user-id"))
                    .properties(properties)
                    .body(Body.encoded(Body.AMQP, encoded))
                    .build();
        } catch (PropertyMap.OverLimitException e) {
            throw new Refusal(Refusal.Kind.NO_ROOM, "The message is refused: " + e.getMessage());
        } catch (IllegalArgumentException e) {
            throw new Refusal(Refusal.Kind.UNSUPPORTED, "The message is not valid AMQP: " + e.getMessage());
        }
    }

    /**
     * AMQP's ids need not be unique, and a program that passes a message on keeps its id. So only an id that Qpid JMS
     * has counted for this very link can mark a resend. Any other message gets one that never comes again.
     */
    private MessageId id(@Nullable String text) {
        if (text != null && qpidProducer != null && text.startsWith(qpidProducer)) {
            int dash = qpidProducer.length();
            if (text.startsWith("-", dash) && isSequence(text, dash + 1)) {
                return new MessageId(qpidProducer, Long.parseLong(text, dash + 1, text.length(), 10), text);
            }
        }
        mintingProducer =
                mintingProducer != null ? mintingProducer : MessageId.MINTED_PREFIX + UUID.randomUUID() + ":0:0";
        return new MessageId(mintingProducer, ++minted, text);
    }

    private static boolean isSequence(String id, int start) {
        int digits = id.length() - start;
        boolean sequence = digits > 0 && digits <= MAX_SEQUENCE_DIGITS && id.charAt(start) != '0';
        for (int i = start; sequence && i < id.length(); i++) {
            sequence = id.charAt(i) >= '0' && id.charAt(i) <= '9';
        }
        return sequence;
    }

    private static long timeOrDelay(long timeMs, long delayMs, long nowMs) {
        return timeMs > 0 || delayMs == 0 ? timeMs : nowMs + Math.min(delayMs, Long.MAX_VALUE - nowMs);
    }

    private static @Nullable String bounded(@Nullable String text, String name) {
        if (text != null && text.length() > MAX_HEADER_CHARS) {
            throw new PropertyMap.OverLimitException(
                    "its " + name + " has more than " + MAX_HEADER_CHARS + " characters");
        }
        return text;
    }
}
