package io.waybill.amqpmessage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.JmsHeader;
import io.waybill.core.message.Message;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.qpid.protonj2.types.UnsignedByte;
import org.jspecify.annotations.Nullable;

/**
 * What an encoded message says, in the broker's terms. It reads all but the body, and throws {@link
 * IllegalArgumentException} with words for the sender.
 */
final class SentMessage {

    // The fields of the header.
    static final int DURABLE = 0;
    static final int PRIORITY = 1;
    static final int TTL = 2;
    static final int FIRST_ACQUIRER = 3;
    static final int DELIVERY_COUNT = 4;

    // The fields of the properties section.
    static final int MESSAGE_ID = 0;
    static final int USER_ID = 1;
    static final int TO = 2;
    static final int SUBJECT = 3;
    static final int REPLY_TO = 4;
    static final int CORRELATION_ID = 5;
    static final int CONTENT_TYPE = 6;
    static final int CONTENT_ENCODING = 7;
    static final int EXPIRY_TIME = 8;
    static final int CREATION_TIME = 9;
    static final int GROUP_ID = 10;
    static final int GROUP_SEQUENCE = 11;
    static final int REPLY_TO_GROUP_ID = 12;
    static final int PROPERTY_FIELDS = 13;

    /** One entry of a map section. {@code key} is null unless it is text, and {@code property} if none shows it. */
    record MapEntry(@Nullable String key, @Nullable String property, int keyAt, int valueAt) {}

    final Sections sections;
    private final AmqpInput in;
    private final int[] header;
    private final int[] fields;
    private final List<MapEntry> annotations;
    private final List<MapEntry> applicationProperties;
    private final List<MapEntry> footer;

    SentMessage(byte[] encoded) {
        sections = new Sections(encoded);
        in = sections.in;
        header = sections.elementsOf(SectionType.HEADER);
        fields = sections.elementsOf(SectionType.PROPERTIES);
        annotations = readEntries(SectionType.MESSAGE_ANNOTATIONS);
        applicationProperties = readEntries(SectionType.APPLICATION_PROPERTIES);
        footer = readEntries(SectionType.FOOTER);
    }

    /** A message that came over another protocol has nothing that could be copied, so it reads as an empty one. */
    static SentMessage of(Message message) {
        byte[] encoded = message.body().format() == Body.AMQP ? message.body().bytes() : null;
        return new SentMessage(encoded == null ? Message.NO_BYTES : encoded);
    }

    boolean durable() {
        return Boolean.TRUE.equals(in.read(at(header, DURABLE), Boolean.class, "durable field"));
    }

    /** From 0 to 255. */
    int priority() {
        UnsignedByte priority = in.read(at(header, PRIORITY), UnsignedByte.class, "priority");
        return priority == null ? JmsHeader.DEFAULT_PRIORITY : priority.intValue();
    }

    long ttlMs() {
        return number(at(header, TTL), "ttl");
    }

    long deliveryCount() {
        return number(at(header, DELIVERY_COUNT), "delivery-count");
    }

    boolean firstAcquirer() {
        return Boolean.TRUE.equals(in.read(at(header, FIRST_ACQUIRER), Boolean.class, "first-acquirer field"));
    }

    @Nullable
    String messageId() {
        Object id = in.read(field(MESSAGE_ID), Object.class, "message-id");
        return id == null ? null : AmqpIds.messageId(id);
    }

    @Nullable
    String correlationId() {
        Object id = in.read(field(CORRELATION_ID), Object.class, "correlation-id");
        return id == null ? null : AmqpIds.correlationId(id);
    }

    @Nullable
    String userId() {
        byte[] user = in.read(field(USER_ID), byte[].class, "user-id");
        return user == null || user.length == 0 ? null : new String(user, UTF_8);
    }

    @Nullable
    Destination to() {
        return address(TO, "to address", AmqpNames.DESTINATION_KIND);
    }

    @Nullable
    Destination replyTo() {
        return address(REPLY_TO, "reply-to address", AmqpNames.REPLY_TO_KIND);
    }

    @Nullable
    String subject() {
        return in.read(field(SUBJECT), String.class, "subject");
    }

    @Nullable
    String contentType() {
        return in.read(field(CONTENT_TYPE), String.class, "content-type");
    }

    long expiryTimeMs() {
        return number(field(EXPIRY_TIME), "absolute-expiry-time");
    }

    long creationTimeMs() {
        return number(field(CREATION_TIME), "creation-time");
    }

    /** ActiveMQ Classic also takes the group from the property that JMS has for it. */
    @Nullable
    String group() {
        String group = in.read(field(GROUP_ID), String.class, "group-id");
        int property = valueOf(applicationProperties, JmsHeader.GROUP.key());
        return group == null && in.isText(property) ? String.valueOf(in.read(property)) : group;
    }

    /** It is unsigned, so -1 travels as the largest. */
    int groupSequence() {
        Number sequence = in.read(field(GROUP_SEQUENCE), Number.class, "group-sequence");
        return sequence == null ? 0 : sequence.intValue();
    }

    @Nullable
    Object annotation(String key) {
        return in.read(valueOf(annotations, key), Object.class, key);
    }

    /** 0 if it is absent or negative. */
    long numberAnnotation(String key) {
        return number(valueOf(annotations, key), key);
    }

    /** The application's properties, and those that stand for what only AMQP has. */
    Map<String, @Nullable Object> properties() {
        Map<String, @Nullable Object> properties = new LinkedHashMap<>();
        String contentType = contentType();
        if (contentType != null && !AmqpBodies.isImplied(contentType)) {
            properties.put(AmqpNames.CONTENT_TYPE, contentType);
        }
        putField(properties, AmqpNames.CONTENT_ENCODING, CONTENT_ENCODING, "content-encoding");
        putField(properties, AmqpNames.REPLY_TO_GROUP, REPLY_TO_GROUP_ID, "reply-to-group-id");
        var values = new CanonicalValues(in);
        for (List<MapEntry> section : List.of(annotations, footer, applicationProperties)) {
            for (MapEntry entry : section) {
                if (entry.property != null) {
                    properties.put(entry.property, values.property(entry.valueAt));
                }
            }
        }
        return properties;
    }

    List<MapEntry> entriesOf(SectionType section) {
        return section == SectionType.MESSAGE_ANNOTATIONS
                ? annotations
                : section == SectionType.FOOTER ? footer : applicationProperties;
    }

    /** The offset of a field of the properties section. */
    int field(int index) {
        return at(fields, index);
    }

    private List<MapEntry> readEntries(SectionType section) {
        int[] elements = sections.elementsOf(section);
        List<MapEntry> entries = new ArrayList<>(elements.length / 2);
        for (int i = 0; i < elements.length; i += 2) {
            String key = in.isText(elements[i]) ? String.valueOf(in.read(elements[i])) : null;
            AmqpInput.require(
                    key != null || section != SectionType.APPLICATION_PROPERTIES,
                    "the name of a property is not a string");
            entries.add(new MapEntry(
                    key, key == null ? null : AmqpNames.propertyOf(section, key), elements[i], elements[i + 1]));
        }
        return entries;
    }

    private void putField(Map<String, @Nullable Object> properties, String property, int index, String name) {
        String value = in.read(field(index), String.class, name);
        if (value != null) {
            properties.put(property, value);
        }
    }

    private @Nullable Destination address(int index, String name, String kindAnnotation) {
        String address = in.read(field(index), String.class, name);
        return address == null || address.isEmpty()
                ? null
                : AmqpAddresses.parse(address, AmqpAddresses.kindOf(annotation(kindAnnotation)));
    }

    private long number(int at, String name) {
        Number number = in.read(at, Number.class, name);
        return number == null ? 0 : Math.max(0, number.longValue());
    }

    private static int valueOf(List<MapEntry> entries, String key) {
        int found = AmqpInput.ABSENT;
        for (MapEntry entry : entries) {
            found = key.equals(entry.key) ? entry.valueAt : found;
        }
        return found;
    }

    private static int at(int[] offsets, int index) {
        return index < offsets.length ? offsets[index] : AmqpInput.ABSENT;
    }
}
