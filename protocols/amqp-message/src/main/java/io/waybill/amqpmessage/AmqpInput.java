package io.waybill.amqpmessage;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;
import java.util.HexFormat;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.impl.ProtonByteArrayBuffer;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.codec.DecodeException;
import org.apache.qpid.protonj2.codec.Decoder;
import org.apache.qpid.protonj2.codec.DecoderState;
import org.apache.qpid.protonj2.codec.EncodingCodes;
import org.apache.qpid.protonj2.codec.TypeDecoder;
import org.jspecify.annotations.Nullable;

/**
 * Encoded AMQP values, each known by the offset where it starts. Whatever makes no sense in them throws {@link
 * IllegalArgumentException}. Not for use by two threads.
 */
final class AmqpInput {

    /** The offset of a value that is not there. It reads as null. */
    static final int ABSENT = -1;

    private static final Decoder DECODER = CodecFactory.getDefaultDecoder();
    private static final int[] NO_ELEMENTS = {};

    final byte[] bytes;
    private final ProtonBuffer buffer;
    private final DecoderState state = DECODER.newDecoderState();

    AmqpInput(byte[] bytes) {
        this.bytes = bytes;
        buffer = new ProtonByteArrayBuffer(bytes).setWriteOffset(bytes.length);
    }

    byte code(int at) {
        require(at < bytes.length, "it ends where a value should start");
        return at == ABSENT ? EncodingCodes.NULL : bytes[at];
    }

    boolean isNull(int at) {
        return code(at) == EncodingCodes.NULL;
    }

    boolean isDescribed(int at) {
        return code(at) == EncodingCodes.DESCRIBED_TYPE_INDICATOR;
    }

    boolean isBinary(int at) {
        return code(at) == EncodingCodes.VBIN8 || code(at) == EncodingCodes.VBIN32;
    }

    boolean isSymbol(int at) {
        return code(at) == EncodingCodes.SYM8 || code(at) == EncodingCodes.SYM32;
    }

    boolean isText(int at) {
        return code(at) == EncodingCodes.STR8 || code(at) == EncodingCodes.STR32 || isSymbol(at);
    }

    boolean isList(int at) {
        return code(at) == EncodingCodes.LIST0 || code(at) == EncodingCodes.LIST8 || code(at) == EncodingCodes.LIST32;
    }

    boolean isMap(int at) {
        return code(at) == EncodingCodes.MAP8 || code(at) == EncodingCodes.MAP32;
    }

    boolean isArray(int at) {
        return code(at) == EncodingCodes.ARRAY8 || code(at) == EncodingCodes.ARRAY32;
    }

    /** Whether it has no other values in it. */
    boolean isScalar(int at) {
        return !isDescribed(at) && !isList(at) && !isMap(at) && !isArray(at);
    }

    /** Where the value ends. It does not look inside. */
    int end(int start) {
        int at = start;
        for (int missing = 1; missing > 0; ) {
            if (isDescribed(at)) {
                at++;
                missing++;
            } else {
                try {
                    typeAt(at).skipValue(buffer, state);
                } catch (DecodeException | IndexOutOfBoundsException e) {
                    throw new IllegalArgumentException("a value is longer than the message", e);
                }
                require(buffer.getReadOffset() >= contentStart(at), "a value has a negative size");
                at = buffer.getReadOffset();
                missing--;
            }
        }
        return at;
    }

    /** How many values a list, a map or an array says that it has. A map's keys count too. */
    long count(int at) {
        if (isNull(at) || code(at) == EncodingCodes.LIST0) {
            return 0;
        }
        require(afterCount(at) <= end(at), "a list or a map has no count");
        int count = contentStart(at);
        return sizeWidth(at) == 1 ? buffer.getUnsignedByte(count) : buffer.getUnsignedInt(count);
    }

    /** Where a list's or a map's first value starts, or an array's constructor. */
    int afterCount(int at) {
        return contentStart(at) + sizeWidth(at);
    }

    /** The offsets of a list's values, or of a map's keys and values in turn. The caller bounds their {@link #count}. */
    int[] elements(int at) {
        long count = count(at);
        if (count == 0) {
            return NO_ELEMENTS;
        }
        int end = end(at);
        int next = afterCount(at);
        require(count <= end - next, "a list or a map claims more values than it has bytes");
        require(!isMap(at) || count % 2 == 0, "a map has a key without a value");
        int[] offsets = new int[(int) count];
        for (int i = 0; i < offsets.length; i++) {
            offsets[i] = next;
            next = end(next);
        }
        require(next == end, "the values of a list or a map do not add up to its size");
        return offsets;
    }

    /** The bytes of a binary value, a string or a symbol. */
    byte[] content(int at) {
        return Arrays.copyOfRange(bytes, contentStart(at), end(at));
    }

    byte[] encoding(int at) {
        return Arrays.copyOfRange(bytes, at, end(at));
    }

    /** A scalar, or an array of them, as ProtonJ2 has it. But a symbol is a string, and a binary value a byte array. */
    @Nullable
    Object read(int at) {
        if (isNull(at)) {
            return null;
        } else if (isBinary(at)) {
            return content(at);
        } else if (isSymbol(at)) {
            return new String(bytes, contentStart(at), end(at) - contentStart(at), US_ASCII);
        }
        // ProtonJ2 would allocate what a size claims, and keeps only 16 bits of a character.
        int end = end(at);
        if (code(at) == EncodingCodes.CHAR && !Character.isBmpCodePoint(buffer.getInt(at + 1))) {
            return Character.toString(buffer.getInt(at + 1));
        }
        Object value;
        try {
            value = typeAt(at).readValue(buffer, state);
        } catch (RuntimeException e) {
            // Not only DecodeException: an array of an unknown type, for one, ends in a NullPointerException.
            throw new IllegalArgumentException(
                    "a value of the type 0x" + HexFormat.of().toHexDigits(code(at)) + " cannot be read", e);
        }
        require(buffer.getReadOffset() == end, "a value does not fill its size");
        return value;
    }

    /** {@code name} is the field's, for the refusal. */
    <T> @Nullable T read(int at, Class<T> type, String name) {
        if (isNull(at)) {
            return null;
        }
        Object value = isScalar(at) ? read(at) : null;
        if (!type.isInstance(value)) {
            throw new IllegalArgumentException("its " + name + " has the wrong type");
        }
        return type.cast(value);
    }

    private TypeDecoder<?> typeAt(int at) {
        TypeDecoder<?> type = DECODER.readNextTypeDecoder(buffer.setReadOffset(at), state);
        if (type == null) {
            throw new IllegalArgumentException(
                    "a value has the unknown type 0x" + HexFormat.of().toHexDigits(code(at)));
        }
        return type;
    }

    private int contentStart(int at) {
        return at + 1 + sizeWidth(at);
    }

    /** Types from 0xa0 on have a size, of one byte or four by turns. */
    private int sizeWidth(int at) {
        int category = (code(at) & 0xff) >> 4;
        return category < 0xa ? 0 : category % 2 == 0 ? 1 : Integer.BYTES;
    }

    static void require(boolean sensible, String otherwise) {
        if (!sensible) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
