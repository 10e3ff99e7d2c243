package io.waybill.openwire.codec;

import io.waybill.core.message.Body;
import io.waybill.core.message.Message;
import io.waybill.core.message.PropertyMap;

/**
 * The Java client writes the strings of properties and maps in modified UTF-8, but reads them as the standard kind. Left
 * as they are stored, it would garble a NUL and every character beyond 16 bits.
 */
final class JavaClientText {

    private JavaClientText() {}

    @SuppressWarnings("ReferenceEquality") // The same array means that nothing differs.
    static Message respelt(Message message) {
        byte[] properties = PropertyMap.withStandardText(message.properties());
        Body body = respelt(message.body());
        return properties == message.properties() && body == message.body()
                ? message
                : message.toBuilder().properties(properties).body(body).build();
    }

    private static Body respelt(Body body) {
        byte[] map = body.bytes();
        if (body.kind() != Body.Kind.MAP || body.compressed() || map == null) {
            return body;
        }
        try {
            byte[] standard = PropertyMap.withStandardText(map);
            return standard == map ? body : new Body(Body.Kind.MAP, false, standard);
        } catch (IllegalArgumentException malformed) {
            // Bodies are stored unread, and what to make of this one is the client's business.
            return body;
        }
    }
}
