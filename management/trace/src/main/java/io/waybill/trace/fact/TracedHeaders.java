package io.waybill.trace.fact;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.PropertyMap;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that the trace keeps of a message itself. {@code properties} are only the searchable ones. */
public record TracedHeaders(
        MessageId id,
        Destination destination,
        @Nullable String correlationId,
        @Nullable String group,
        List<Property> properties) {

    /** Longer text is cut, so that a client cannot make its messages costly to remember. */
    public static final int MAX_CHARS = 1024;

    public record Property(String name, String value) {}

    public static TracedHeaders of(Message message, List<String> searchable) {
        MessageId id = message.id();
        return new TracedHeaders(
                new MessageId(cut(id.producer()), id.sequence(), cutIfAny(id.text())),
                cut(message.destination()),
                cutIfAny(message.correlationId()),
                cutIfAny(message.group()),
                searchable.isEmpty() ? List.of() : properties(message.properties(), searchable));
    }

    private static List<Property> properties(byte[] map, List<String> searchable) {
        List<Property> found = new ArrayList<>(searchable.size());
        for (String name : searchable) {
            Object value = PropertyMap.get(map, name);
            if (value instanceof String
                    || value instanceof Number
                    || value instanceof Boolean
                    || value instanceof Character) {
                found.add(new Property(name, cut(value.toString())));
            }
        }
        return found;
    }

    public static Destination cut(Destination destination) {
        return destination.name().length() <= MAX_CHARS
                ? destination
                : new Destination(destination.kind(), cut(destination.name()));
    }

    public static String cut(String text) {
        return text.length() <= MAX_CHARS ? text : text.substring(0, MAX_CHARS);
    }

    public static @Nullable String cutIfAny(@Nullable String text) {
        return text == null ? null : cut(text);
    }
}
