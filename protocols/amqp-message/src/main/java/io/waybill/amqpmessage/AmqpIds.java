package io.waybill.amqpmessage;

import io.waybill.core.message.MessageId;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.apache.qpid.protonj2.types.UnsignedLong;

/** Spells AMQP's four types of id as text, exactly as Qpid JMS does, so that both JMS clients show the same. */
final class AmqpIds {

    private static final String ID = "ID:";
    private static final String STRING = "ID:AMQP_STRING:";
    private static final String NO_PREFIX = "ID:AMQP_NO_PREFIX:";
    private static final String UUID_PREFIX = "ID:AMQP_UUID:";
    private static final String ULONG = "ID:AMQP_ULONG:";
    private static final String BINARY = "ID:AMQP_BINARY:";
    private static final List<String> TYPED = List.of(STRING, NO_PREFIX, UUID_PREFIX, ULONG, BINARY);

    private AmqpIds() {}

    static String messageId(Object id) {
        return id instanceof String text && !text.startsWith(ID) ? NO_PREFIX + text : correlationId(id);
    }

    /** Some clients send a signed number, which the standard does not allow. It reads as its digits. */
    static String correlationId(Object id) {
        if (id instanceof UUID) {
            return UUID_PREFIX + id;
        } else if (id instanceof UnsignedLong number) {
            return ULONG + Long.toUnsignedString(number.longValue());
        } else if (id instanceof byte[] bytes) {
            return BINARY + HexFormat.of().withUpperCase().formatHex(bytes);
        }
        String text = id.toString();
        return text.startsWith("ID:AMQP_") && TYPED.stream().anyMatch(text::startsWith) ? STRING + text : text;
    }

    /** The stock client puts the prefix before an id's text that lacks it. */
    static Object value(MessageId id) {
        String text = id.text();
        return value(text == null || text.startsWith(ID) ? id.toString() : ID + text);
    }

    /** The id that is spelt so. Text that only starts like one of another type stays a string. */
    static Object value(String text) {
        String rest = text.substring(text.indexOf(':', ID.length()) + 1);
        try {
            if (text.startsWith(UUID_PREFIX)) {
                return UUID.fromString(rest);
            } else if (text.startsWith(ULONG)) {
                return UnsignedLong.valueOf(Long.parseUnsignedLong(rest));
            } else if (text.startsWith(BINARY)) {
                return HexFormat.of().parseHex(rest);
            }
        } catch (IllegalArgumentException notOfThatType) {
            return text;
        }
        return text.startsWith(STRING) || text.startsWith(NO_PREFIX) ? rest : text;
    }
}
