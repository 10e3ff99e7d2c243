package io.waybill.http.messaging;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.body.StructuredBodies;
import io.waybill.core.message.Body;
import io.waybill.core.message.Payload;
import io.waybill.http.call.JsonFields;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.zip.DataFormatException;
import org.jspecify.annotations.Nullable;

/** As much of a body as is to be shown, as text or base64. It is taken piece by piece, so no large string is needed. */
record BodyPreview(Body body, Payload payload, boolean text) {

    /** A map or a stream cannot be read in part, and a larger one takes too much memory once it is decoded. */
    private static final int MAX_DECODED_BYTES = 1 << 20;

    /** A multiple of three, so that base64 pads only the last piece. */
    private static final int PIECE_BYTES = 48 << 10;

    private static final int MAX_CONTINUATION_BYTES = 3;

    /** It may inflate up to {@code maxBytes}, so call it on a worker. */
    static BodyPreview of(Body body, int maxBytes) {
        try {
            Payload text = body.kind() == Body.Kind.TEXT ? Payload.of(body, maxBytes) : asJson(body, maxBytes);
            return new BodyPreview(body, text != null ? text : Payload.of(body, maxBytes), text != null);
        } catch (DataFormatException | IllegalArgumentException malformed) {
            // The broker stores bodies unread, so one may not be what it says. It is then shown as it was sent.
            return new BodyPreview(body, start(body.bytes() == null ? new byte[0] : body.bytes(), maxBytes), false);
        }
    }

    /** All but the content. */
    JsonFields description() {
        return new JsonFields()
                .put("type", body.kind())
                .put("size", body.length())
                .put("truncated", !payload.whole());
    }

    /** The name of the field for the content, or null if the sender set none. */
    @Nullable
    String contentField() {
        return body.bytes() == null ? null : text ? "text" : "base64";
    }

    /** With the content. */
    JsonFields fields() {
        String field = contentField();
        StringBuilder content = new StringBuilder();
        while (hasMore()) {
            content.append(nextPiece());
        }
        return field == null ? description() : description().put(field, content.toString());
    }

    boolean hasMore() {
        return payload.bytes().hasRemaining();
    }

    String nextPiece() {
        ByteBuffer rest = payload.bytes();
        int end = rest.position() + Math.min(PIECE_BYTES, rest.remaining());
        for (int i = 0; text && i < MAX_CONTINUATION_BYTES && end < rest.limit() && continues(rest.get(end)); i++) {
            end++;
        }
        ByteBuffer piece = rest.duplicate().limit(end);
        rest.position(end);
        if (!text) {
            return ISO_8859_1.decode(Base64.getEncoder().encode(piece)).toString();
        }
        String decoded = UTF_8.decode(piece).toString();
        int length = decoded.length();
        // A cut within a character leaves replacement characters at the end.
        while (!hasMore() && !payload.whole() && length > 0 && decoded.charAt(length - 1) == 0xFFFD) {
            length--;
        }
        return decoded.substring(0, length);
    }

    private static boolean continues(byte utf8) {
        return (utf8 & 0xC0) == 0x80;
    }

    /** Null unless it is a map or a stream that can be decoded. */
    private static @Nullable Payload asJson(Body body, int maxBytes) {
        try {
            return StructuredBodies.includes(body)
                    ? start(StructuredBodies.json(StructuredBodies.read(body, MAX_DECODED_BYTES)), maxBytes)
                    : null;
        } catch (DataFormatException tooLargeOrMalformed) {
            return null;
        }
    }

    private static Payload start(byte[] bytes, int maxBytes) {
        return new Payload(ByteBuffer.wrap(bytes, 0, Math.min(maxBytes, bytes.length)), bytes.length <= maxBytes);
    }
}
