package io.waybill.stomp.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.waybill.core.message.Body;
import io.waybill.core.message.Payload;
import java.io.IOException;
import java.util.zip.DataFormatException;

/** Converts between STOMP's bodies and the core's. */
final class Bodies {

    private Bodies() {}

    static boolean isUtf8(byte[] bytes) {
        return ByteBufUtil.isText(Unpooled.wrappedBuffer(bytes), UTF_8);
    }

    static Body bytes(byte[] bytes) {
        return new Body(Body.Kind.BYTES, false, bytes);
    }

    /** The bytes must be valid UTF-8. */
    static Body text(byte[] utf8) {
        return Payload.textBody(utf8);
    }

    /** Whether {@link #forStomp} has to inflate it. */
    static boolean needsInflating(Body body) {
        return body.compressed() && hasStompForm(body);
    }

    /** Maps, streams and objects have no form in STOMP, and give an empty body. The buffer needs no release. */
    static ByteBuf forStomp(Body body, int maxInflatedBytes) throws IOException {
        if (!hasStompForm(body)) {
            return Unpooled.EMPTY_BUFFER;
        }
        try {
            if (body.compressed() && Payload.statedLength(body) > maxInflatedBytes) {
                throw new IOException("it inflates to more than " + maxInflatedBytes + " bytes");
            }
            return Unpooled.wrappedBuffer(Payload.of(body, Integer.MAX_VALUE).bytes());
        } catch (DataFormatException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private static boolean hasStompForm(Body body) {
        return body.kind() == Body.Kind.TEXT || body.kind() == Body.Kind.BYTES;
    }
}
