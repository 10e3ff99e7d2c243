package io.waybill.stomp.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.core.message.Body;
import io.waybill.core.message.PropertyMap;
import org.jspecify.annotations.Nullable;

/** The forms that the {@code transformation} header can ask of a map message. */
public enum Transformation {
    MAP_JSON("jms-map-json"),
    MAP_XML("jms-map-xml");

    static final String HEADER = "transformation";
    static final String ERROR_HEADER = "transformation-error";

    /** A SEND is converted on its socket's thread, into a tree that takes many times its size. */
    private static final int MAX_SENT_BYTES = 4 << 20;

    final String value;

    Transformation(String value) {
        this.value = value;
    }

    static @Nullable Transformation ofSend(@Nullable String header) {
        return MAP_JSON.value.equals(header) ? MAP_JSON : MAP_XML.value.equals(header) ? MAP_XML : null;
    }

    /** As in ActiveMQ Classic, a subscription that asks for any kind of JSON or XML gets its maps so. */
    static @Nullable Transformation ofSubscription(@Nullable String header) {
        if (header == null || !header.startsWith("jms-")) {
            return null;
        }
        return header.endsWith("-json") ? MAP_JSON : header.endsWith("-xml") ? MAP_XML : null;
    }

    byte[] write(Object map) {
        MapElement tree = MapElement.of(map);
        return (this == MAP_JSON ? MapJson.write(tree) : MapXml.write(tree)).getBytes(UTF_8);
    }

    /** Throws {@link IllegalArgumentException} for a text that is not of this form. */
    Body read(byte[] utf8) {
        MapElement.require(utf8.length <= MAX_SENT_BYTES, "it has more than " + MAX_SENT_BYTES + " bytes");
        byte[] map = PropertyMap.encode((this == MAP_JSON ? MapJson.read(utf8) : MapXml.read(utf8)).toMap());
        return new Body(Body.Kind.MAP, false, map.length == 0 ? null : map);
    }
}
