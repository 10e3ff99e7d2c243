package io.waybill.http.messaging;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.json.Json;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.waybill.core.engine.Delivery.DeadLetter;
import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.Payload;
import io.waybill.core.message.PropertyMap;
import io.waybill.http.call.Fields;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.zip.DataFormatException;
import org.jspecify.annotations.Nullable;

/**
 * A message as JSON. Its cost grows with the message, so it is made on a worker.
 *
 * @param destination where it is now, which for a dead letter is not where it was sent
 */
public record MessageView(
        Message message,
        Destination destination,
        long storedAtMs,
        int deliveries,
        @Nullable DeadLetter deadLetter) {

    /** A map cannot be read in part, and a larger one takes too much memory once it is decoded. */
    private static final int MAX_DECODED_MAP_BYTES = 1 << 20;

    public Fields fields(int maxBodyBytes) {
        return new Fields()
                .put("id", message.id().toString())
                .put("destination", destination)
                .put("persistent", message.persistent())
                .put("priority", message.priority())
                .time("timestamp", message.timestampMs())
                .time("storedAt", storedAtMs)
                .time("expiresAt", deadLetter == null ? message.expiresAtMs() : 0)
                .put("deliveries", deliveries)
                .put("group", message.group())
                .put("groupSequence", message.groupSequence() == 0 ? null : message.groupSequence())
                .put("correlationId", message.correlationId())
                .put("replyTo", message.replyTo())
                .put("type", message.type())
                .put("userId", message.userId())
                .put("properties", json(PropertyMap.decode(message.properties())))
                .put("deadLetter", deadLetter == null ? null : fields(deadLetter))
                .put("body", body(maxBodyBytes));
    }

    /** Roughly, and without inflating anything, how much {@link #fields} shows. */
    public long shownBytes(int maxBodyBytes) {
        Body body = message.body();
        long content = body.compressed() ? maxBodyBytes : Math.min(maxBodyBytes, body.length());
        return message.size() - body.length() + content;
    }

    private static Fields fields(DeadLetter deadLetter) {
        return new Fields()
                .put("origin", deadLetter.origin())
                .put("reason", deadLetter.reason())
                .put("cause", deadLetter.cause())
                .put("attempts", deadLetter.attempts());
    }

    private Fields body(int maxBytes) {
        Body body = message.body();
        Fields fields = new Fields().put("type", body.kind()).put("size", body.length());
        if (body.bytes() == null) {
            return fields.put("truncated", false);
        }
        try {
            Payload text = body.kind() == Body.Kind.TEXT ? Payload.of(body, maxBytes) : mapAsJson(body, maxBytes);
            return text != null ? withText(fields, text) : withBytes(fields, Payload.of(body, maxBytes));
        } catch (DataFormatException | IllegalArgumentException malformed) {
            // The broker stores bodies unread, so one may not be what it says. It is then shown as it was sent.
            int length = Math.min(maxBytes, body.length());
            return withBytes(fields, new Payload(ByteBuffer.wrap(body.bytes(), 0, length), length == body.length()));
        }
    }

    /** Null unless it is a map that can be decoded. */
    private static @Nullable Payload mapAsJson(Body body, int maxBytes) throws DataFormatException {
        Payload stored = body.kind() == Body.Kind.MAP ? Payload.of(body, MAX_DECODED_MAP_BYTES) : null;
        if (stored == null || !stored.whole()) {
            return null;
        }
        byte[] map = new byte[stored.bytes().remaining()];
        stored.bytes().get(map);
        byte[] json = Json.encode(json(PropertyMap.decode(map))).getBytes(UTF_8);
        return new Payload(ByteBuffer.wrap(json, 0, Math.min(maxBytes, json.length)), json.length <= maxBytes);
    }

    private static Fields withText(Fields fields, Payload payload) {
        String text = UTF_8.decode(payload.bytes()).toString();
        int end = text.length();
        // A cut within a character leaves replacement characters at the end.
        while (!payload.whole() && end > 0 && text.charAt(end - 1) == 0xFFFD) {
            end--;
        }
        return fields.put("truncated", !payload.whole()).put("text", text.substring(0, end));
    }

    private static Fields withBytes(Fields fields, Payload payload) {
        String base64 =
                ISO_8859_1.decode(Base64.getEncoder().encode(payload.bytes())).toString();
        return fields.put("truncated", !payload.whole()).put("base64", base64);
    }

    private static @Nullable Object json(@Nullable Object value) {
        if (value instanceof Map<?, ?> map) {
            JsonObject object = new JsonObject();
            map.forEach((name, each) -> object.put(String.valueOf(name), json(each)));
            return object;
        }
        if (value instanceof List<?> list) {
            JsonArray array = new JsonArray();
            list.forEach(each -> array.add(json(each)));
            return array;
        }
        if (value instanceof byte[] bytes) {
            return Base64.getEncoder().encodeToString(bytes);
        }
        return value instanceof Character ? value.toString() : value;
    }
}
