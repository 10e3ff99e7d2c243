package io.waybill.stomp.codec;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.waybill.body.StructuredBodies;
import io.waybill.core.message.Body;
import io.waybill.core.message.Payload;
import java.io.IOException;
import java.util.zip.DataFormatException;
import org.jspecify.annotations.Nullable;

/** Makes a frame's body of a message's. */
final class StompBodies {

    private static final int MAX_QUICKLY_CONVERTED_BYTES = 16 << 10;

    /** A frame's body, which needs no release, and the headers that say what the broker has made it into. */
    record Shown(
            ByteBuf bytes,
            @Nullable String contentType,
            @Nullable String transformation) {}

    private StompBodies() {}

    /** Whether {@link #forStomp} takes too long for a socket's thread. */
    static boolean isSlow(Body body) {
        return body.compressed() || (StructuredBodies.includes(body) && body.length() > MAX_QUICKLY_CONVERTED_BYTES);
    }

    /** Whether {@link #forStomp} can throw. */
    static boolean mayBeUnreadable(Body body) {
        return !body.isCanonical()
                || body.compressed()
                || StructuredBodies.includes(body)
                || body.kind() == Body.Kind.BLOB;
    }

    /** An object keeps its serialized bytes. {@code transformation} is only for maps. */
    static Shown forStomp(Body body, @Nullable Transformation transformation, int maxInflatedBytes) throws IOException {
        try {
            return switch (body.shownKind()) {
                case NONE -> new Shown(Unpooled.EMPTY_BUFFER, null, null);
                case TEXT, BYTES -> new Shown(inflated(body, maxInflatedBytes), null, null);
                case OBJECT ->
                    new Shown(inflated(body, maxInflatedBytes), "application/x-java-serialized-object", null);
                case MAP, STREAM -> {
                    Object values = StructuredBodies.read(body, Math.min(StructuredBodies.MAX_BYTES, maxInflatedBytes));
                    yield transformation != null && body.kind() == Body.Kind.MAP
                            ? new Shown(
                                    Unpooled.wrappedBuffer(transformation.write(values)), null, transformation.value)
                            : new Shown(
                                    Unpooled.wrappedBuffer(StructuredBodies.json(values)), "application/json", null);
                }
                case BLOB -> throw new IOException("it is a blob message, which only a JMS client can fetch");
            };
        } catch (DataFormatException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private static ByteBuf inflated(Body body, int maxBytes) throws DataFormatException {
        return Unpooled.wrappedBuffer(Payload.whole(body, maxBytes));
    }
}
