package io.waybill.trace.fact;

import io.waybill.core.message.Destination;
import io.waybill.core.message.MessageId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that the trace keeps of a message itself. {@code properties} are only the searchable ones. */
public record Headers(
        MessageId id,
        Destination destination,
        @Nullable String correlationId,
        @Nullable String group,
        List<Property> properties) {

    /** Longer text is cut, so that a client cannot make its messages costly to remember. */
    public static final int MAX_CHARS = 1024;

    public record Property(String name, String value) {}

    public static String cut(String text) {
        return text.length() <= MAX_CHARS ? text : text.substring(0, MAX_CHARS);
    }

    public static @Nullable String cutIfAny(@Nullable String text) {
        return text == null ? null : cut(text);
    }
}
