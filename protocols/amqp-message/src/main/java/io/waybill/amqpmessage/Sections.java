package io.waybill.amqpmessage;

import io.waybill.core.message.PropertyMap;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Where the sections of an encoded message lie. Finding them reads no value. */
final class Sections {

    /** {@code value} follows the descriptor. Of a section that is repeated it is the first, and {@code end} the last's. */
    record Span(int start, int value, int end) {}

    final AmqpInput in;
    private final Map<SectionType, Span> spans = new EnumMap<>(SectionType.class);
    private @Nullable SectionType bodyType;

    /** Throws {@link IllegalArgumentException}, with words for the sender. */
    Sections(byte[] message) {
        in = new AmqpInput(message);
        SectionType previous = null;
        for (int at = 0; at < message.length; ) {
            AmqpInput.require(in.isDescribed(at), "it has a value that is in no section");
            SectionType type = SectionType.describedBy(in.read(at + 1, Object.class, "section's descriptor"));
            int value = in.end(at + 1);
            if (previous != null && !type.mayFollow(previous)) {
                throw new IllegalArgumentException("its " + type + " section follows its " + previous + " section");
            }
            if (!type.mayHold(in, value)) {
                throw new IllegalArgumentException("its " + type + " section has the wrong type");
            }
            int end = in.end(value);
            Span first = spans.get(type);
            spans.put(type, first == null ? new Span(at, value, end) : new Span(first.start, first.value, end));
            bodyType = type.isBody() ? type : bodyType;
            previous = type;
            at = end;
        }
    }

    boolean has(SectionType type) {
        return spans.containsKey(type);
    }

    /** Null if it has no body. */
    @Nullable
    SectionType bodyType() {
        return bodyType;
    }

    int valueOf(SectionType type) {
        Span span = spans.get(type);
        return span == null ? AmqpInput.ABSENT : span.value;
    }

    /** The value of the next section of the same type, if there is one. */
    int valueAfter(SectionType type, int value) {
        int next = in.end(value);
        return next < Objects.requireNonNull(spans.get(type)).end ? in.end(next + 1) : AmqpInput.ABSENT;
    }

    /** A list's fields, or a map's keys and values in turn. */
    int[] elementsOf(SectionType type) {
        int value = valueOf(type);
        if (in.count(value) > 2L * PropertyMap.MAX_ENTRIES) {
            throw new PropertyMap.OverLimitException(
                    "its " + type + " section has more than " + PropertyMap.MAX_ENTRIES + " entries");
        }
        if (value != AmqpInput.ABSENT && in.end(value) - value > PropertyMap.MAX_BYTES) {
            throw new PropertyMap.OverLimitException(
                    "its " + type + " section takes more than " + PropertyMap.MAX_BYTES + " bytes");
        }
        return in.elements(value);
    }

    void copy(@Nullable SectionType type, AmqpOutput out) {
        Span span = spans.get(type);
        if (span != null) {
            out.copy(in.bytes, span.start, span.end);
        }
    }
}
