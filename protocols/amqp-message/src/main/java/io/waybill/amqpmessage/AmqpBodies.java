package io.waybill.amqpmessage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.body.StructuredBodies;
import io.waybill.body.TextBodies;
import io.waybill.core.message.Body;
import io.waybill.core.message.Payload;
import io.waybill.core.message.PropertyMap;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.DataFormatException;
import org.jspecify.annotations.Nullable;

/** Converts bodies between AMQP's sections and the JMS types. */
final class AmqpBodies {

    static final String SERIALIZED_OBJECT = "application/x-java-serialized-object";
    static final String OCTET_STREAM = "application/octet-stream";

    /** In the order of their codes in the annotation {@code x-opt-jms-msg-type}. */
    private static final List<Body.Kind> JMS_TYPES =
            List.of(Body.Kind.NONE, Body.Kind.OBJECT, Body.Kind.MAP, Body.Kind.BYTES, Body.Kind.STREAM, Body.Kind.TEXT);

    private AmqpBodies() {}

    /** Whether a message's JMS type says as much as this content type. */
    static boolean isImplied(String contentType) {
        return contentType.equals(SERIALIZED_OBJECT) || contentType.equals(OCTET_STREAM);
    }

    static byte annotationOf(Body.Kind kind) {
        return (byte) JMS_TYPES.indexOf(kind);
    }

    /** Throws {@link IllegalArgumentException} if the body is malformed or over a limit. */
    static Body toCanonical(SentMessage sent) throws CanonicalValues.NoJmsTypeException {
        Sections sections = sent.sections;
        AmqpInput in = sections.in;
        SectionType type = sections.bodyType();
        int code = sent.annotation(AmqpNames.JMS_TYPE) instanceof Byte annotated ? annotated : -1;
        Body.Kind stated = code >= 0 && code < JMS_TYPES.size() ? JMS_TYPES.get(code) : null;
        if (type == null) {
            return new Body(stated != null ? stated : kindOfBytes(null, sent.contentType()), false, null);
        } else if (type == SectionType.DATA) {
            return ofBytes(data(sections), stated, sent.contentType());
        } else if (type == SectionType.SEQUENCE) {
            return stream(sequence(sections));
        }
        int at = sections.valueOf(type);
        if (in.isNull(at)) {
            return new Body(stated != null ? stated : Body.Kind.TEXT, false, null);
        } else if (in.isBinary(at)) {
            return ofBytes(in.content(at), stated == null ? Body.Kind.BYTES : stated, sent.contentType());
        } else if (in.isText(at)) {
            byte[] utf8 = in.content(at);
            AmqpInput.require(TextBodies.isUtf8(utf8), "its text is not UTF-8");
            return Payload.textBody(utf8);
        }
        return ofValue(new CanonicalValues(in).read(at, 0));
    }

    @SuppressWarnings("unchecked") // The maps of CanonicalValues have strings as keys.
    private static Body ofValue(@Nullable Object value) {
        if (value instanceof Map<?, ?> map) {
            // The stock client fails on an empty array.
            return new Body(Body.Kind.MAP, false, map.isEmpty() ? null : PropertyMap.encode((Map<String, ?>) map));
        }
        return value instanceof List<?> list
                ? stream(list)
                : Payload.textBody(String.valueOf(value).getBytes(UTF_8));
    }

    private static Body stream(List<?> values) {
        return new Body(Body.Kind.STREAM, false, PropertyMap.encodeValues(values));
    }

    private static Body ofBytes(byte[] content, Body.@Nullable Kind stated, @Nullable String contentType) {
        Body.Kind kind = kindOfBytes(stated, contentType);
        if (kind != Body.Kind.TEXT) {
            return new Body(kind, false, content);
        }
        try {
            Charset charset =
                    Charset.forName(Objects.requireNonNullElse(TextBodies.charsetName(contentType), UTF_8.name()));
            return Payload.textBody(TextBodies.toUtf8(content, charset));
        } catch (CharacterCodingException | IllegalArgumentException notInThatCharset) {
            return new Body(Body.Kind.BYTES, false, content);
        }
    }

    private static Body.Kind kindOfBytes(Body.@Nullable Kind stated, @Nullable String contentType) {
        if (SERIALIZED_OBJECT.equals(contentType)) {
            return Body.Kind.OBJECT;
        }
        boolean text =
                stated == null ? contentType != null && TextBodies.isTextType(contentType) : stated == Body.Kind.TEXT;
        return text ? Body.Kind.TEXT : Body.Kind.BYTES;
    }

    private static byte[] data(Sections sections) {
        int first = sections.valueOf(SectionType.DATA);
        if (sections.valueAfter(SectionType.DATA, first) == AmqpInput.ABSENT) {
            return sections.in.content(first);
        }
        var joined = new ByteArrayOutputStream(sections.in.bytes.length);
        for (int at = first; at != AmqpInput.ABSENT; at = sections.valueAfter(SectionType.DATA, at)) {
            joined.writeBytes(sections.in.content(at));
        }
        return joined.toByteArray();
    }

    private static List<@Nullable Object> sequence(Sections sections) throws CanonicalValues.NoJmsTypeException {
        var values = new CanonicalValues(sections.in);
        List<@Nullable Object> all = new ArrayList<>();
        for (int at = sections.valueOf(SectionType.SEQUENCE);
                at != AmqpInput.ABSENT;
                at = sections.valueAfter(SectionType.SEQUENCE, at)) {
            if (values.read(at, 0) instanceof List<?> some) {
                all.addAll(some);
            }
        }
        return all;
    }

    /** Writes a canonical body as Qpid JMS would have sent it. */
    static void write(Body body, AmqpOutput out, int maxInflatedBytes) throws DataFormatException {
        switch (body.shownKind()) {
            case NONE -> out.section(SectionType.VALUE).value(null);
            case TEXT -> text(body, out, maxInflatedBytes);
            case BYTES -> out.section(SectionType.DATA).binary(Payload.whole(body, maxInflatedBytes));
            case OBJECT -> {
                if (body.length() == 0) {
                    out.section(SectionType.VALUE).value(null);
                } else {
                    out.section(SectionType.DATA).binary(Payload.whole(body, maxInflatedBytes));
                }
            }
            case MAP -> out.section(SectionType.VALUE).value(StructuredBodies.read(body, PropertyMap.MAX_BYTES));
            case STREAM -> out.section(SectionType.SEQUENCE).value(StructuredBodies.read(body, PropertyMap.MAX_BYTES));
            case BLOB -> throw new DataFormatException("it is a blob message, which only ActiveMQ's client can fetch");
        }
    }

    private static void text(Body body, AmqpOutput out, int maxInflatedBytes) throws DataFormatException {
        if (Payload.isNullText(body)) {
            out.section(SectionType.VALUE).value(null);
            return;
        }
        ByteBuffer utf8 = Payload.whole(body, maxInflatedBytes);
        if (!TextBodies.isUtf8(utf8)) {
            throw new DataFormatException("it is a text message whose body is not text");
        }
        out.section(SectionType.VALUE).text(utf8);
    }
}
