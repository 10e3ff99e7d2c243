package io.waybill.amqpmessage;

import java.util.List;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.jspecify.annotations.Nullable;

/** The sections of a message, in the order that the standard gives them. */
enum SectionType {
    HEADER(0x70, "header:list"),
    DELIVERY_ANNOTATIONS(0x71, "delivery-annotations:map"),
    MESSAGE_ANNOTATIONS(0x72, "message-annotations:map"),
    PROPERTIES(0x73, "properties:list"),
    APPLICATION_PROPERTIES(0x74, "application-properties:map"),
    DATA(0x75, "data:binary"),
    SEQUENCE(0x76, "amqp-sequence:list"),
    VALUE(0x77, "amqp-value:*"),
    FOOTER(0x78, "footer:map");

    private static final List<SectionType> ALL = List.of(values());

    private final int code;
    private final String symbol;

    SectionType(int code, String name) {
        this.code = code;
        this.symbol = "amqp:" + name;
    }

    /** A descriptor is a number or a symbol. */
    static SectionType describedBy(@Nullable Object descriptor) {
        for (SectionType type : ALL) {
            if (descriptor instanceof UnsignedLong number
                    ? number.longValue() == type.code
                    : type.symbol.equals(descriptor)) {
                return type;
            }
        }
        throw new IllegalArgumentException("it has a section of an unknown kind");
    }

    byte code() {
        return (byte) code;
    }

    boolean isBody() {
        return this == DATA || this == SEQUENCE || this == VALUE;
    }

    boolean mayFollow(SectionType previous) {
        return this == previous
                ? this == DATA || this == SEQUENCE
                : code > previous.code && !(isBody() && previous.isBody());
    }

    boolean mayHold(AmqpInput in, int value) {
        return in.isNull(value)
                || switch (this) {
                    case HEADER, PROPERTIES, SEQUENCE -> in.isList(value);
                    case DELIVERY_ANNOTATIONS, MESSAGE_ANNOTATIONS, APPLICATION_PROPERTIES, FOOTER -> in.isMap(value);
                    case DATA -> in.isBinary(value);
                    case VALUE -> true;
                };
    }

    @Override
    public String toString() {
        return symbol.substring(symbol.indexOf(':') + 1, symbol.lastIndexOf(':'));
    }
}
