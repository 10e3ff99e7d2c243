package io.waybill.selector;

import io.waybill.core.message.JmsHeader;
import io.waybill.core.message.Message;
import io.waybill.core.message.PropertyMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a selector's names stand for in one message: a JMS header, or else a property. */
final class Identifiers {

    private final Message message;
    private final int redeliveries;
    private boolean searched;
    private @Nullable Map<String, @Nullable Object> decoded;

    Identifiers(Message message, int redeliveries) {
        this.message = message;
        this.redeliveries = redeliveries;
    }

    @Nullable
    Object valueOf(String name) {
        JmsHeader header = JmsHeader.named(name);
        return header == null || (header == JmsHeader.USER_ID && message.userId() == null)
                ? property(name)
                : header.of(message, redeliveries + 1);
    }

    /** A selector with one name decodes one value; one with thousands still reads the properties only twice. */
    private @Nullable Object property(String name) {
        if (searched && decoded == null) {
            decoded = PropertyMap.decode(message.properties());
        }
        searched = true;
        Object value = decoded == null ? PropertyMap.get(message.properties(), name) : decoded.get(name);
        if (value instanceof Byte || value instanceof Short) {
            return ((Number) value).intValue();
        }
        return value;
    }
}
