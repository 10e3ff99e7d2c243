package io.waybill.store.format;

import java.util.Arrays;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** One frame's payload being read. Whatever makes no sense in it throws {@link IllegalArgumentException}. */
public final class BinaryReader {

    final byte[] bytes;
    final int start;
    final int end;
    private int at;

    BinaryReader(byte[] bytes, int start, int length) {
        this.bytes = bytes;
        this.start = start;
        this.end = start + length;
        this.at = start;
    }

    /** For bytes that a {@link BinaryWriter} wrote outside any frame. */
    public static BinaryReader of(byte[] bytes) {
        return new BinaryReader(bytes, 0, bytes.length);
    }

    /** What kind of frame it is. */
    public int type() {
        at = start;
        return integer();
    }

    public boolean hasMore() {
        return at < end;
    }

    public long number() {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE && at < end; shift += 7) {
            byte next = bytes[at++];
            value |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw new IllegalArgumentException("a number does not end");
    }

    public int integer() {
        return (int) number();
    }

    /** Reads the next number only if it is this one, which is below 128. */
    boolean skipIfNext(int number) {
        boolean found = at < end && bytes[at] == number;
        at += found ? 1 : 0;
        return found;
    }

    public long signed() {
        long value = number();
        return (value >>> 1) ^ -(value & 1);
    }

    public boolean flag() {
        return number() != 0;
    }

    public long fixed() {
        int from = take(Long.BYTES);
        return ((long) Frames.getInt(bytes, from) << Integer.SIZE)
                | Integer.toUnsignedLong(Frames.getInt(bytes, from + Integer.BYTES));
    }

    public @Nullable String optionalText() {
        long length = number() - 1;
        if (length < 0) {
            return null;
        }
        char[] chars = new char[fitting(length)];
        for (int i = 0; i < chars.length; i++) {
            chars[i] = at < end && bytes[at] >= 0 ? (char) bytes[at++] : (char) number();
        }
        return new String(chars);
    }

    public String text() {
        return required(optionalText());
    }

    byte @Nullable [] optionalBlob() {
        long length = number() - 1;
        if (length < 0) {
            return null;
        }
        int from = take(length);
        return Arrays.copyOfRange(bytes, from, at);
    }

    byte[] blob() {
        return required(optionalBlob());
    }

    public long[] numbers() {
        long[] values = new long[count()];
        long previous = 0;
        for (int i = 0; i < values.length; i++) {
            previous += signed();
            values[i] = previous;
        }
        return values;
    }

    int[] ids() {
        int[] values = new int[count()];
        Arrays.setAll(values, unused -> integer());
        return values;
    }

    /** How many items follow. */
    public int count() {
        return fitting(number());
    }

    public <T> T oneOf(T[] values, ToIntFunction<T> code) {
        int wanted = integer();
        for (T value : values) {
            if (code.applyAsInt(value) == wanted) {
                return value;
            }
        }
        throw new IllegalArgumentException("code " + wanted + " is unknown");
    }

    private int take(long length) {
        int from = at;
        at += fitting(length);
        return from;
    }

    private int fitting(long length) {
        if (length < 0 || length > end - at) {
            throw new IllegalArgumentException("a field is longer than its record");
        }
        return (int) length;
    }

    /** For what only the reader of a field can judge. */
    public static void require(boolean sensible, String otherwise) {
        if (!sensible) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    private static <T> T required(@Nullable T value) {
        if (value == null) {
            throw new IllegalArgumentException("a field is missing");
        }
        return value;
    }
}
