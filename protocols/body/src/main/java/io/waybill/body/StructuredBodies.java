package io.waybill.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.waybill.core.message.Body;
import io.waybill.core.message.Payload;
import io.waybill.core.message.PropertyMap;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.zip.DataFormatException;
import org.jspecify.annotations.Nullable;

/** Reads the bodies that are made of typed values. A map is a JSON object, a stream an array, and bytes are Base64. */
public final class StructuredBodies {

    /** The most that is worth converting, since a map or a stream takes many times its size once it is decoded. */
    public static final int MAX_BYTES = 4 << 20;

    private static final JsonFactory JSON = new JsonFactory();

    private StructuredBodies() {}

    public static boolean includes(Body body) {
        return body.kind() == Body.Kind.MAP || body.kind() == Body.Kind.STREAM;
    }

    /**
     * A map's entries or a stream's list of values, as {@link PropertyMap} has them.
     *
     * @throws DataFormatException if it is malformed, or has more than {@code maxBytes} once it is inflated
     */
    public static Object read(Body body, int maxBytes) throws DataFormatException {
        Payload payload = Payload.of(body, maxBytes);
        if (!payload.whole()) {
            throw new DataFormatException("a map or a stream of more than " + maxBytes + " bytes is not converted");
        }
        byte[] bytes = new byte[payload.bytes().remaining()];
        payload.bytes().get(bytes);
        try {
            return body.kind() == Body.Kind.MAP ? PropertyMap.decode(bytes) : PropertyMap.decodeValues(bytes);
        } catch (IllegalArgumentException e) {
            throw new DataFormatException(e.getMessage());
        }
    }

    /** What {@link #read} gives, in UTF-8. */
    public static byte[] json(Object structure) {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = JSON.createGenerator(text)) {
            write(structure, out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString().getBytes(UTF_8);
    }

    private static void write(@Nullable Object value, JsonGenerator out) throws IOException {
        if (value instanceof Map<?, ?> map) {
            out.writeStartObject();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                out.writeFieldName(String.valueOf(entry.getKey()));
                write(entry.getValue(), out);
            }
            out.writeEndObject();
        } else if (value instanceof List<?> list) {
            out.writeStartArray();
            for (Object each : list) {
                write(each, out);
            }
            out.writeEndArray();
        } else {
            out.writeObject(value instanceof Character ? value.toString() : value);
        }
    }
}
