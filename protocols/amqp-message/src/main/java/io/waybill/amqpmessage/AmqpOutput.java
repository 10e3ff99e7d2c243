package io.waybill.amqpmessage;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.core.message.PropertyMap;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.impl.ProtonByteArrayBuffer;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.codec.Encoder;
import org.apache.qpid.protonj2.codec.EncoderState;
import org.apache.qpid.protonj2.codec.EncodingCodes;
import org.jspecify.annotations.Nullable;

/** Writes AMQP values, new or copied. Not for use by two threads. */
final class AmqpOutput {

    private static final Encoder ENCODER = CodecFactory.getDefaultEncoder();
    private static final int MAX_SHORT_SIZE = 255;

    /** A symbol that stays out of ProtonJ2's cache, since a sender chooses it. */
    record Name(String text) {}

    record Timestamp(long ms) {}

    /** A value that is encoded already. */
    record Copy(AmqpInput from, int at) {}

    private final ProtonBuffer buffer;
    private final EncoderState state = ENCODER.newEncoderState();

    AmqpOutput(int expectedBytes) {
        buffer = new ProtonByteArrayBuffer(expectedBytes);
    }

    ProtonBuffer buffer() {
        return buffer;
    }

    /** Starts a section, whose value is written next. */
    AmqpOutput section(SectionType type) {
        buffer.writeByte(EncodingCodes.DESCRIBED_TYPE_INDICATOR)
                .writeByte(EncodingCodes.SMALLULONG)
                .writeByte(type.code());
        return this;
    }

    void copy(byte[] bytes, int from, int to) {
        buffer.writeBytes(bytes, from, to - from);
    }

    /** Takes the values of a {@link PropertyMap}, ProtonJ2's scalars and the records above. */
    void value(@Nullable Object value) {
        if (value instanceof Copy copy) {
            copy(copy.from.bytes, copy.at, copy.from.end(copy.at));
        } else if (value instanceof String text) {
            // ProtonJ2 throws at a lone surrogate, which an OpenWire client can send.
            text(ByteBuffer.wrap(text.getBytes(UTF_8)));
        } else if (value instanceof Name name) {
            sized(EncodingCodes.SYM8, EncodingCodes.SYM32, ByteBuffer.wrap(name.text.getBytes(US_ASCII)));
        } else if (value instanceof byte[] bytes) {
            binary(ByteBuffer.wrap(bytes));
        } else if (value instanceof Timestamp time) {
            ENCODER.writeTimestamp(buffer, state, time.ms);
        } else if (value instanceof List<?> list) {
            compound(EncodingCodes.LIST32, list);
        } else if (value instanceof Map<?, ?> map) {
            List<@Nullable Object> inTurn = new ArrayList<>(2 * map.size());
            map.forEach((key, each) -> {
                inTurn.add(key);
                inTurn.add(each);
            });
            map(inTurn);
        } else {
            ENCODER.writeObject(buffer, state, value);
        }
    }

    void map(List<?> keysAndValuesInTurn) {
        compound(EncodingCodes.MAP32, keysAndValuesInTurn);
    }

    /** A list that leaves out its trailing nulls. */
    void fields(@Nullable Object[] fields) {
        int count = fields.length;
        while (count > 0 && fields[count - 1] == null) {
            count--;
        }
        value(Arrays.asList(fields).subList(0, count));
    }

    void text(ByteBuffer utf8) {
        sized(EncodingCodes.STR8, EncodingCodes.STR32, utf8);
    }

    void binary(ByteBuffer bytes) {
        sized(EncodingCodes.VBIN8, EncodingCodes.VBIN32, bytes);
    }

    private void sized(byte shortCode, byte longCode, ByteBuffer content) {
        int size = content.remaining();
        if (size <= MAX_SHORT_SIZE) {
            buffer.writeByte(shortCode).writeByte((byte) size);
        } else {
            buffer.writeByte(longCode).writeInt(size);
        }
        buffer.writeBytes(content.array(), content.arrayOffset() + content.position(), size);
    }

    private void compound(byte code, List<?> values) {
        int sizeAt = buffer.writeByte(code).getWriteOffset();
        buffer.writeInt(0).writeInt(values.size());
        values.forEach(this::value);
        buffer.setInt(sizeAt, buffer.getWriteOffset() - sizeAt - Integer.BYTES);
    }
}
