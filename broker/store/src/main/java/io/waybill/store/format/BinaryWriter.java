package io.waybill.store.format;

import io.waybill.store.disk.DiskFile;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Bytes being written. {@link BinaryReader} reads them back, method for method. */
public final class BinaryWriter {

    private static final int INITIAL_BYTES = 64 << 10;
    private static final int MAX_KEPT_BYTES = 8 << 20;
    private static final int MAX_NUMBER_BYTES = 10;
    private static final int MAX_CHAR_BYTES = 3;

    private byte[] bytes = new byte[INITIAL_BYTES];
    private int size;

    /** A blob whose bytes are not copied, and where they belong. */
    private byte @Nullable [] omitted;

    private int omittedAt;

    public int size() {
        return size;
    }

    /** Forgets what came after this size. */
    public void cutTo(int newSize) {
        size = newSize;
        if (size == 0 && bytes.length > MAX_KEPT_BYTES) {
            bytes = new byte[INITIAL_BYTES];
        }
    }

    public void writeTo(DiskFile file, long position) throws IOException {
        file.write(position, bytes, 0, size);
    }

    /** A copy of what it holds. */
    public byte[] toBytes() {
        return toBytes(0, size);
    }

    public byte[] toBytes(int from, int until) {
        return Arrays.copyOfRange(bytes, from, until);
    }

    /** Starts a frame, and returns what {@link #endFrame} needs. */
    public int beginFrame(int type) {
        int start = size;
        reserve(Frames.HEADER_BYTES);
        size += Frames.HEADER_BYTES;
        number(type);
        return start;
    }

    public void endFrame(int start, int salt) {
        int length = size - start - Frames.HEADER_BYTES;
        Frames.putInt(bytes, start, length);
        Frames.putInt(bytes, start + Integer.BYTES, Frames.checksum(bytes, start + Frames.HEADER_BYTES, length, salt));
    }

    /** Copies a frame from another file. */
    public void frame(BinaryReader payload, int salt) {
        int start = size;
        reserve(Frames.HEADER_BYTES);
        size += Frames.HEADER_BYTES;
        raw(payload.bytes, payload.start, payload.end - payload.start);
        endFrame(start, salt);
    }

    /** Seven bits a byte, low bits first. */
    public void number(long value) {
        reserve(MAX_NUMBER_BYTES);
        put(value);
    }

    /** The same in the most bytes that a number can take, whatever its value. */
    void wideNumber(long value) {
        reserve(MAX_NUMBER_BYTES);
        for (int i = 0; i < MAX_NUMBER_BYTES; i++) {
            bytes[size++] = (byte) (((value >>> (7 * i)) & 0x7f) | (i < MAX_NUMBER_BYTES - 1 ? 0x80 : 0));
        }
    }

    void omit(byte[] blob) {
        omitted = blob;
    }

    int omittedAt() {
        return omittedAt;
    }

    /** Like {@link #number}, but short for small negative values too. */
    public void signed(long value) {
        number((value << 1) ^ (value >> 63));
    }

    public void flag(boolean value) {
        number(value ? 1 : 0);
    }

    public void fixed(long value) {
        reserve(Long.BYTES);
        Frames.putInt(bytes, size, (int) (value >>> Integer.SIZE));
        Frames.putInt(bytes, size + Integer.BYTES, (int) value);
        size += Long.BYTES;
    }

    /** Each UTF-16 unit as a number: ASCII reads as itself, and any string comes back exactly. */
    public void text(@Nullable String value) {
        if (value == null) {
            number(0);
            return;
        }
        number(value.length() + 1L);
        reserve(MAX_CHAR_BYTES * value.length());
        for (int i = 0; i < value.length(); i++) {
            put(value.charAt(i));
        }
    }

    void blob(byte @Nullable [] value) {
        number(value == null ? 0 : value.length + 1L);
        if (value != null && value == omitted) {
            omittedAt = size;
        } else if (value != null) {
            raw(value, 0, value.length);
        }
    }

    /** Each as its difference from the one before. */
    public void numbers(long[] values) {
        number(values.length);
        long previous = 0;
        for (long value : values) {
            signed(value - previous);
            previous = value;
        }
    }

    void ids(int[] values) {
        number(values.length);
        for (int value : values) {
            number(value);
        }
    }

    private void put(long value) {
        long rest = value;
        while ((rest & ~0x7fL) != 0) {
            bytes[size++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        bytes[size++] = (byte) rest;
    }

    private void raw(byte[] from, int offset, int length) {
        reserve(length);
        System.arraycopy(from, offset, bytes, size, length);
        size += length;
    }

    private void reserve(int more) {
        if (more > bytes.length - size) {
            bytes = Arrays.copyOf(bytes, size + more + Math.min(bytes.length, MAX_KEPT_BYTES / 4));
        }
    }
}
