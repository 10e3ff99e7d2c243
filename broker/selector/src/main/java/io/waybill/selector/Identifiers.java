package io.waybill.selector;

import io.waybill.core.message.JmsHeader;
import io.waybill.core.message.Message;
import io.waybill.core.message.PropertyMap;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One evaluation of a selector: what its names stand for in the message, each decoded and searched at most once. */
final class Identifiers {

    /** Enough to compare any two properties of a message. */
    static final int MAX_HANDLED_CHARS = PropertyMap.MAX_BYTES / 2;

    /** In smaller properties, the first name is found without an index, since most selectors have only one. */
    private static final int INDEXED_FROM_BYTES = 64 << 10;

    /** The selector has joined, compared or converted too much of the message's text. */
    static final class TooMuchTextException extends RuntimeException {
        private static final long serialVersionUID = 1;

        TooMuchTextException() {
            super(null, null, false, false);
        }
    }

    private final Message message;
    private final int redeliveries;
    private @Nullable String firstName;
    private @Nullable Object firstValue;
    private @Nullable Map<String, @Nullable Object> otherValues;
    private @Nullable Map<String, Integer> offsets;
    private @Nullable Map<PieceSearch, int[]> searched;
    private long handledChars;

    Identifiers(Message message, int redeliveries) {
        this.message = message;
        this.redeliveries = redeliveries;
    }

    /** A JMS header, or else a property. Bytes, lists and maps are not decoded, and come as a {@link ByteBuffer}. */
    @Nullable
    Object valueOf(String name) {
        if (firstName == null) {
            firstValue = find(name);
            firstName = name;
            return firstValue;
        }
        if (name.equals(firstName)) {
            return firstValue;
        }
        otherValues = otherValues == null ? new HashMap<>() : otherValues;
        return otherValues.computeIfAbsent(name, this::find);
    }

    /** {@code text} is the value of the search's subject. */
    int[] endsOf(PieceSearch search, String text) {
        searched = searched == null ? new HashMap<>() : searched;
        return searched.computeIfAbsent(search, unused -> search.ends(text));
    }

    /** Call it before any work on a value whose cost the length of the selector does not bound. */
    void handle(int chars) {
        handledChars += chars;
        if (handledChars > MAX_HANDLED_CHARS) {
            throw new TooMuchTextException();
        }
    }

    private @Nullable Object find(String name) {
        JmsHeader header = JmsHeader.named(name);
        return header == null || (header == JmsHeader.USER_ID && message.userId() == null)
                ? property(name)
                : header.of(message, redeliveries + 1);
    }

    private @Nullable Object property(String name) {
        byte[] properties = message.properties();
        if (offsets == null && (firstName != null || properties.length >= INDEXED_FROM_BYTES)) {
            offsets = PropertyMap.offsets(properties);
        }
        int offset = offsets == null ? PropertyMap.offsetOf(properties, name) : offsets.getOrDefault(name, -1);
        Object value = offset < 0 ? null : PropertyMap.scalarAt(properties, offset);
        if (value instanceof Byte || value instanceof Short) {
            return ((Number) value).intValue();
        }
        return value;
    }
}
