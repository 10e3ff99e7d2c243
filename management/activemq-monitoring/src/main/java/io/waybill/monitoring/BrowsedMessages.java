package io.waybill.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.Payload;
import io.waybill.core.message.PropertyMap;
import io.waybill.core.record.DeadLetter;
import io.waybill.core.status.ListedMessage;
import java.util.ArrayList;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.zip.DataFormatException;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.CompositeType;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.OpenType;
import javax.management.openmbean.SimpleType;
import javax.management.openmbean.TabularDataSupport;
import javax.management.openmbean.TabularType;
import org.jspecify.annotations.Nullable;

/** Gathers messages in the form that the {@code browse} of ActiveMQ's MBeans gives them. */
final class BrowsedMessages {
    /** ActiveMQ's default. */
    private static final int MAX_MESSAGES = 400;

    private static final int FULL_BYTES = 4 << 20;
    private static final int MAX_TEXT_BYTES = 1 << 20;

    private static final Map<String, SimpleType<?>> PROPERTY_TABLES = Map.of(
            "StringProperties", SimpleType.STRING,
            "BooleanProperties", SimpleType.BOOLEAN,
            "ByteProperties", SimpleType.BYTE,
            "ShortProperties", SimpleType.SHORT,
            "IntProperties", SimpleType.INTEGER,
            "LongProperties", SimpleType.LONG,
            "FloatProperties", SimpleType.FLOAT,
            "DoubleProperties", SimpleType.DOUBLE);

    /** The named and typed values of one {@link CompositeData}. */
    private static final class Items {
        private final Map<String, @Nullable Object> values = new LinkedHashMap<>();
        private final List<OpenType<?>> types = new ArrayList<>();

        Items put(String name, OpenType<?> type, @Nullable Object value) {
            values.put(name, value);
            types.add(type);
            return this;
        }

        Items text(String name, @Nullable Object value) {
            return put(name, SimpleType.STRING, Objects.toString(value, null));
        }

        CompositeType type(String name) throws OpenDataException {
            String[] names = values.keySet().toArray(String[]::new);
            return new CompositeType(name, name, names, names, types.toArray(OpenType<?>[]::new));
        }

        CompositeData data(String name) throws OpenDataException {
            return new CompositeDataSupport(type(name), values);
        }
    }

    private final Destination queue;
    private final UnaryOperator<Message> canonical;
    private final List<CompositeData> shown = new ArrayList<>();
    private long bytes;

    BrowsedMessages(Destination queue, UnaryOperator<Message> canonical) {
        this.queue = queue;
        this.canonical = canonical;
    }

    /** How many more it takes at most. */
    int room() {
        return bytes >= FULL_BYTES ? 0 : MAX_MESSAGES - shown.size();
    }

    /** Does nothing once it is full. */
    void add(ListedMessage listed) {
        if (room() > 0) {
            try {
                shown.add(itemsOf(listed).data("Message"));
            } catch (OpenDataException e) {
                throw new IllegalStateException("A message does not fit its own type", e);
            }
        }
    }

    CompositeData[] toArray() {
        return shown.toArray(CompositeData[]::new);
    }

    @SuppressWarnings("JavaUtilDate") // Open types have no other time.
    private Items itemsOf(ListedMessage listed) throws OpenDataException {
        Message message = canonical.apply(listed.message());
        DeadLetter dead = listed.deadLetter();
        Map<String, @Nullable Object> properties =
                PropertyMap.decode(dead == null ? message.properties() : dead.addedTo(message));
        Items items = new Items()
                .text("JMSMessageID", message.id())
                .text("JMSDestination", queue)
                .text("JMSCorrelationID", message.correlationId())
                .text("JMSReplyTo", message.replyTo())
                .text("JMSType", message.type())
                .text("JMSDeliveryMode", message.persistent() ? "PERSISTENT" : "NON-PERSISTENT")
                .put("JMSExpiration", SimpleType.LONG, message.expiresAtMs())
                .put("JMSPriority", SimpleType.INTEGER, message.priority())
                .put("JMSRedelivered", SimpleType.BOOLEAN, listed.deliveries() > 0)
                .put("JMSTimestamp", SimpleType.DATE, new Date(message.timestampMs()))
                .text("JMSXGroupID", message.group())
                .put("JMSXGroupSeq", SimpleType.INTEGER, message.groupSequence())
                .text("JMSXUserID", message.userId())
                .text("OriginalDestination", dead == null ? null : dead.origin())
                .text("PropertiesText", properties);
        for (Map.Entry<String, SimpleType<?>> each : PROPERTY_TABLES.entrySet()) {
            TabularDataSupport table = table(each.getKey(), each.getValue(), properties);
            items.put(each.getKey(), table.getTabularType(), table);
        }
        bytes += message.size() - message.body().length();
        if (message.body().kind() == Body.Kind.TEXT) {
            String text = textOf(message.body());
            bytes += text == null ? 0 : text.length();
            items.text("Text", text);
        }
        return items;
    }

    private static TabularDataSupport table(String name, SimpleType<?> type, Map<String, @Nullable Object> properties)
            throws OpenDataException {
        CompositeType row = row(null, type, null).type(name);
        var table = new TabularDataSupport(new TabularType(name, name, row, new String[] {"key"}));
        for (Map.Entry<String, @Nullable Object> property : properties.entrySet()) {
            if (type.isValue(property.getValue())) {
                table.put(new CompositeDataSupport(row, row(property.getKey(), type, property.getValue()).values));
            }
        }
        return table;
    }

    private static Items row(@Nullable String key, SimpleType<?> type, @Nullable Object value) {
        return new Items().text("key", key).put("value", type, value);
    }

    /** Null for one that is too long, since a script would take a part for the whole. */
    private static @Nullable String textOf(Body body) {
        try {
            Payload text = Payload.of(body, MAX_TEXT_BYTES);
            return text.whole() && !Payload.isNullText(body)
                    ? UTF_8.decode(text.bytes()).toString()
                    : null;
        } catch (DataFormatException unreadable) {
            return null;
        }
    }
}
