package io.waybill.core.message;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The encoding of {@link Message#properties()}: an entry count, then names with typed values. It is OpenWire's own, so
 * most messages pass through without their properties being decoded. An empty array is the empty map.
 *
 * <p>A value is null, a boxed primitive, a String, a byte array, or a List or a Map of values. Malformed bytes and
 * other kinds of value give an {@link IllegalArgumentException} that names the fault.
 */
public final class PropertyMap {

    public static final int MAX_BYTES = 16 << 20;

    public static final int MAX_ENTRIES = 65_536;

    /** How deep maps and lists may nest, the outermost map included. */
    public static final int MAX_DEPTH = 32;

    private static final byte NULL = 0;
    private static final byte BOOLEAN = 1;
    private static final byte BYTE = 2;
    private static final byte CHAR = 3;
    private static final byte SHORT = 4;
    private static final byte INT = 5;
    private static final byte LONG = 6;
    private static final byte DOUBLE = 7;
    private static final byte FLOAT = 8;
    private static final byte STRING = 9;
    private static final byte BYTES = 10;
    private static final byte MAP = 11;
    private static final byte LIST = 12;
    private static final byte BIG_STRING = 13;

    /** From this length on the clients write a string with a four-byte length. */
    private static final int BIG_STRING_CHARS = Short.MAX_VALUE / 4;

    private static final int MAX_NAME_BYTES = 0xFFFF;

    /** The properties may well be sound, but are too large or nest too deeply. */
    public static final class OverLimitException extends IllegalArgumentException {
        private static final long serialVersionUID = 1;

        public OverLimitException(String message) {
            super(message);
        }
    }

    private PropertyMap() {}

    /** Checks bytes that come from outside, without allocating. What passes can be decoded and edited. */
    public static void validate(byte[] map) {
        if (map.length > MAX_BYTES) {
            throw new OverLimitException("the properties take " + map.length + " bytes, and the limit is " + MAX_BYTES);
        }
        checkStructure(map);
        if (entryCount(map) > MAX_ENTRIES) {
            throw new OverLimitException("it has " + entryCount(map) + " properties, and the limit is " + MAX_ENTRIES);
        }
    }

    /** The entries, in the order they were written. */
    public static Map<String, @Nullable Object> decode(byte[] map) {
        checkStructure(map);
        return map.length == 0 ? new LinkedHashMap<>() : readMap(ByteBuffer.wrap(map));
    }

    /** Typed values with neither names nor a count, which is how a stream message keeps its body. */
    public static List<@Nullable Object> decodeValues(byte[] stream) {
        List<@Nullable Object> values = new ArrayList<>();
        for (ByteBuffer in = ByteBuffer.wrap(stream); in.hasRemaining(); ) {
            endOfValue(stream, in.position(), 1);
            values.add(readValue(in));
        }
        return values;
    }

    /** The reverse of {@link #decodeValues}. */
    public static byte[] encodeValues(List<?> values) {
        var out = new ByteArrayOutputStream();
        values.forEach(value -> writeValue(out, value, 1));
        return out.toByteArray();
    }

    public static byte[] encode(Map<String, ? extends @Nullable Object> entries) {
        if (entries.isEmpty()) {
            return Message.NO_BYTES;
        }
        var out = new ByteArrayOutputStream();
        writeMap(out, entries, 1);
        return out.toByteArray();
    }

    /** One value, found without decoding the others; null if it is absent. */
    public static @Nullable Object get(byte[] map, String name) {
        int offset = offsetOf(map, name);
        return offset < 0 ? null : readValue(ByteBuffer.wrap(map).position(offset));
    }

    /** Where each name's value starts. */
    public static Map<String, Integer> offsets(byte[] map) {
        Map<String, Integer> offsets = new HashMap<>();
        int at = Integer.BYTES;
        for (int left = entryCount(map); left > 0; left--) {
            int value = endOfName(map, at);
            offsets.put(ModifiedUtf8.decodeLeniently(map, at + Short.BYTES, value - at - Short.BYTES), value);
            at = endOfValue(map, value, 1);
        }
        return offsets;
    }

    /** The value that starts there. Bytes, a map or a list are left in their encoding, as a {@link ByteBuffer}. */
    public static @Nullable Object scalarAt(byte[] map, int offset) {
        return map[offset] == BYTES || map[offset] == MAP || map[offset] == LIST
                ? ByteBuffer.wrap(map, offset, endOfValue(map, offset, 1) - offset)
                : readValue(ByteBuffer.wrap(map).position(offset));
    }

    /** Where that name's value starts, or -1. */
    public static int offsetOf(byte[] map, String name) {
        byte[] wanted = ModifiedUtf8.encode(name);
        int found = -1;
        int at = Integer.BYTES;
        for (int left = entryCount(map); left > 0; left--) {
            int value = endOfName(map, at);
            if (isNamed(map, at, value, wanted)) {
                found = value; // The last of a repeated name wins, as it does in decode.
            }
            at = endOfValue(map, value, 1);
        }
        return found;
    }

    /** Whether any name starts with these ASCII characters. It allocates nothing, since every send asks. */
    public static boolean hasNameStartingWith(byte[] map, byte[] prefix) {
        int at = Integer.BYTES;
        for (int left = entryCount(map); left > 0; left--) {
            int value = endOfName(map, at);
            if (isNamed(map, at, Math.min(value, at + Short.BYTES + prefix.length), prefix)) {
                return true;
            }
            at = endOfValue(map, value, 1);
        }
        return false;
    }

    /** A copy with this property added or replaced. The other entries keep their exact bytes. */
    public static byte[] with(byte[] map, String name, @Nullable Object value) {
        var out = new ByteArrayOutputStream(map.length + 64);
        int kept = copyExcept(map, name, out);
        writeEntry(out, name, value, 1);
        return counted(out, kept + 1);
    }

    /** A copy that lacks this property. The other entries keep their exact bytes. */
    public static byte[] without(byte[] map, String name) {
        var out = new ByteArrayOutputStream(map.length);
        int kept = copyExcept(map, name, out);
        return kept == 0 ? Message.NO_BYTES : counted(out, kept);
    }

    /** With its string values in standard UTF-8. It is the same array, and nothing is allocated, if none differs. */
    public static byte[] withStandardText(byte[] map) {
        if (map.length == 0 || !respell(map, 0, true, null)) {
            return map;
        }
        var out = new ByteArrayOutputStream(map.length);
        respell(map, 0, true, out);
        return out.toByteArray();
    }

    /** Returns whether any string differs. */
    private static boolean respell(byte[] map, int start, boolean named, @Nullable ByteArrayOutputStream out) {
        boolean differs = false;
        int at = start + Integer.BYTES;
        copy(map, start, at, out);
        for (int left = number(map, start, Integer.BYTES); left > 0; left--) {
            int value = named ? endOfName(map, at) : at;
            int end = endOfValue(map, value, 1);
            byte type = map[value];
            int lengthBytes = type == STRING ? Short.BYTES : Integer.BYTES;
            int text = value + 1 + lengthBytes;
            if (type == MAP || type == LIST) {
                copy(map, at, value + 1, out);
                differs |= respell(map, value + 1, type == MAP, out);
            } else if ((type == STRING || type == BIG_STRING) && ModifiedUtf8.differsFromStandard(map, text, end)) {
                if (out == null) {
                    return true;
                }
                ByteBuffer utf8 = ModifiedUtf8.toStandard(
                        ByteBuffer.wrap(map, text, end - text).slice());
                copy(map, at, value, out);
                writeTyped(out, type, utf8.limit(), lengthBytes);
                out.write(utf8.array(), utf8.arrayOffset(), utf8.limit());
            } else {
                copy(map, at, end, out);
            }
            at = end;
        }
        return differs;
    }

    private static void copy(byte[] map, int from, int to, @Nullable ByteArrayOutputStream out) {
        if (out != null) {
            out.write(map, from, to - from);
        }
    }

    private static int copyExcept(byte[] map, String name, ByteArrayOutputStream out) {
        byte[] unwanted = ModifiedUtf8.encode(name);
        writeNumber(out, 0, Integer.BYTES);
        int kept = 0;
        int at = Integer.BYTES;
        for (int left = entryCount(map); left > 0; left--) {
            int value = endOfName(map, at);
            int end = endOfValue(map, value, 1);
            if (!isNamed(map, at, value, unwanted)) {
                out.write(map, at, end - at);
                kept++;
            }
            at = end;
        }
        return kept;
    }

    private static byte[] counted(ByteArrayOutputStream out, int entries) {
        return ByteBuffer.wrap(out.toByteArray()).putInt(0, entries).array();
    }

    private static boolean isNamed(byte[] map, int entry, int value, byte[] name) {
        return Arrays.equals(map, entry + Short.BYTES, value, name, 0, name.length);
    }

    private static int entryCount(byte[] map) {
        return map.length == 0 ? 0 : number(map, 0, Integer.BYTES);
    }

    private static void checkStructure(byte[] map) {
        if (map.length > 0 && endOfContainer(map, 0, true, 1) != map.length) {
            throw new IllegalArgumentException("bytes follow the last property");
        }
    }

    private static int endOfContainer(byte[] map, int start, boolean named, int depth) {
        checkDepth(depth);
        int count = number(map, start, Integer.BYTES);
        // A map's count of -1 is how the clients write a null map.
        if (count < (named ? -1 : 0)) {
            throw new IllegalArgumentException("the properties claim " + count + " entries");
        }
        int at = start + Integer.BYTES;
        for (int i = 0; i < count; i++) {
            at = endOfValue(map, named ? endOfName(map, at) : at, depth);
        }
        return at;
    }

    private static int endOfName(byte[] map, int at) {
        return endOfSized(map, at, Short.BYTES);
    }

    private static int endOfValue(byte[] map, int start, int depth) {
        int at = skip(map, start, 1);
        return switch (map[start]) {
            case NULL -> at;
            case BOOLEAN, BYTE -> skip(map, at, 1);
            case CHAR, SHORT -> skip(map, at, Short.BYTES);
            case INT, FLOAT -> skip(map, at, Integer.BYTES);
            case LONG, DOUBLE -> skip(map, at, Long.BYTES);
            case STRING -> endOfSized(map, at, Short.BYTES);
            case BYTES, BIG_STRING -> endOfSized(map, at, Integer.BYTES);
            case MAP -> endOfContainer(map, at, true, depth + 1);
            case LIST -> endOfContainer(map, at, false, depth + 1);
            default -> throw new IllegalArgumentException("a property has the unknown type " + map[start]);
        };
    }

    private static int endOfSized(byte[] map, int at, int lengthBytes) {
        return skip(map, at + lengthBytes, number(map, at, lengthBytes));
    }

    private static int number(byte[] map, int at, int bytes) {
        int end = skip(map, at, bytes);
        int value = 0;
        for (int i = at; i < end; i++) {
            value = (value << 8) | (map[i] & 0xFF);
        }
        return value;
    }

    private static int skip(byte[] map, int at, int bytes) {
        if (bytes < 0 || bytes > map.length - at) {
            throw new IllegalArgumentException(
                    "a property claims " + bytes + " bytes where " + (map.length - at) + " are left");
        }
        return at + bytes;
    }

    private static void checkDepth(int depth) {
        if (depth > MAX_DEPTH) {
            throw new OverLimitException("the properties nest more than " + MAX_DEPTH + " deep");
        }
    }

    private static Map<String, @Nullable Object> readMap(ByteBuffer in) {
        Map<String, @Nullable Object> entries = new LinkedHashMap<>();
        for (int left = in.getInt(); left > 0; left--) {
            entries.put(readString(in, in.getChar()), readValue(in));
        }
        return entries;
    }

    private static List<@Nullable Object> readList(ByteBuffer in) {
        List<@Nullable Object> values = new ArrayList<>();
        for (int left = in.getInt(); left > 0; left--) {
            values.add(readValue(in));
        }
        return values;
    }

    private static @Nullable Object readValue(ByteBuffer in) {
        return switch (in.get()) {
            case BOOLEAN -> in.get() != 0;
            case BYTE -> in.get();
            case CHAR -> in.getChar();
            case SHORT -> in.getShort();
            case INT -> in.getInt();
            case LONG -> in.getLong();
            case DOUBLE -> in.getDouble();
            case FLOAT -> in.getFloat();
            case STRING -> readString(in, in.getChar());
            case BIG_STRING -> readString(in, in.getInt());
            case BYTES -> {
                byte[] bytes = new byte[in.getInt()];
                in.get(bytes);
                yield bytes;
            }
            case MAP -> readMap(in);
            case LIST -> readList(in);
            default -> null;
        };
    }

    private static String readString(ByteBuffer in, int length) {
        int from = in.position();
        in.position(from + length);
        return ModifiedUtf8.decodeLeniently(in.array(), in.arrayOffset() + from, length);
    }

    private static void writeMap(ByteArrayOutputStream out, Map<?, ?> entries, int depth) {
        checkDepth(depth);
        writeNumber(out, entries.size(), Integer.BYTES);
        entries.forEach((name, value) -> writeEntry(out, String.valueOf(name), value, depth));
    }

    private static void writeEntry(ByteArrayOutputStream out, String name, @Nullable Object value, int depth) {
        byte[] encoded = ModifiedUtf8.encode(name);
        if (encoded.length > MAX_NAME_BYTES) {
            throw new IllegalArgumentException("a property's name is longer than " + MAX_NAME_BYTES + " bytes");
        }
        writeNumber(out, encoded.length, Short.BYTES);
        out.writeBytes(encoded);
        writeValue(out, value, depth);
    }

    private static void writeValue(ByteArrayOutputStream out, @Nullable Object value, int depth) {
        if (value == null) {
            out.write(NULL);
        } else if (value instanceof String text) {
            boolean big = text.length() >= BIG_STRING_CHARS;
            byte[] encoded = ModifiedUtf8.encode(text);
            writeTyped(out, big ? BIG_STRING : STRING, encoded.length, big ? Integer.BYTES : Short.BYTES);
            out.writeBytes(encoded);
        } else if (value instanceof Boolean flag) {
            writeTyped(out, BOOLEAN, flag ? 1 : 0, 1);
        } else if (value instanceof Byte number) {
            writeTyped(out, BYTE, number, 1);
        } else if (value instanceof Character character) {
            writeTyped(out, CHAR, character, Character.BYTES);
        } else if (value instanceof Short number) {
            writeTyped(out, SHORT, number, Short.BYTES);
        } else if (value instanceof Integer number) {
            writeTyped(out, INT, number, Integer.BYTES);
        } else if (value instanceof Long number) {
            writeTyped(out, LONG, number, Long.BYTES);
        } else if (value instanceof Float number) {
            writeTyped(out, FLOAT, Float.floatToIntBits(number), Float.BYTES);
        } else if (value instanceof Double number) {
            writeTyped(out, DOUBLE, Double.doubleToLongBits(number), Double.BYTES);
        } else if (value instanceof byte[] bytes) {
            writeTyped(out, BYTES, bytes.length, Integer.BYTES);
            out.writeBytes(bytes);
        } else if (value instanceof Map<?, ?> entries) {
            out.write(MAP);
            writeMap(out, entries, depth + 1);
        } else if (value instanceof List<?> values) {
            checkDepth(depth + 1);
            writeTyped(out, LIST, values.size(), Integer.BYTES);
            values.forEach(element -> writeValue(out, element, depth + 1));
        } else {
            throw new IllegalArgumentException(
                    "a property cannot be a " + value.getClass().getName());
        }
    }

    private static void writeTyped(ByteArrayOutputStream out, byte type, long bits, int bytes) {
        out.write(type);
        writeNumber(out, bits, bytes);
    }

    private static void writeNumber(ByteArrayOutputStream out, long bits, int bytes) {
        for (int shift = (bytes - 1) * 8; shift >= 0; shift -= 8) {
            out.write((int) (bits >>> shift));
        }
    }
}
