package io.waybill.flows.component;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.body.StructuredBodies;
import io.waybill.core.message.Body;
import io.waybill.flows.session.FlowMessage;
import io.waybill.flows.text.BadInputException;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Locale;
import java.util.function.Function;
import java.util.zip.DataFormatException;
import org.apache.camel.spi.TypeConverterRegistry;
import org.apache.camel.support.SimpleTypeConverter;

/** What a step gets when it does read a body that is otherwise passed on unread: JSON, or an object's serialized bytes. */
public final class OpaqueBodyConverter {

    private OpaqueBodyConverter() {}

    public static void addTo(TypeConverterRegistry converters) {
        add(converters, byte[].class, OpaqueBodyConverter::bytes);
        add(converters, InputStream.class, body -> new ByteArrayInputStream(bytes(body)));
        add(converters, String.class, OpaqueBodyConverter::text);
    }

    private static <T> void add(TypeConverterRegistry converters, Class<T> type, Function<Body, T> conversion) {
        converters.addTypeConverter(
                type,
                Body.class,
                new SimpleTypeConverter(false, (to, exchange, body) -> conversion.apply((Body) body)));
    }

    private static String text(Body body) {
        if (!StructuredBodies.includes(body)) {
            throw unreadable(body, "it is not text");
        }
        return new String(bytes(body), UTF_8);
    }

    private static byte[] bytes(Body body) {
        if (body.kind() == Body.Kind.BLOB) {
            throw unreadable(body, "only a JMS client can fetch it");
        }
        try {
            return StructuredBodies.includes(body)
                    ? StructuredBodies.json(StructuredBodies.read(body, StructuredBodies.MAX_BYTES))
                    : FlowMessage.contentOf(body);
        } catch (DataFormatException e) {
            throw unreadable(body, String.valueOf(e.getMessage()));
        }
    }

    private static BadInputException unreadable(Body body, String why) {
        return new BadInputException("A step cannot read the body of this "
                + body.kind().name().toLowerCase(Locale.ROOT) + " message: " + why);
    }
}
