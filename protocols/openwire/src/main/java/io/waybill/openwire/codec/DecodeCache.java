package io.waybill.openwire.codec;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/**
 * Remembers the last few structures of one type by their bytes. A connection names the same producers, consumers and
 * destinations in frame after frame, and this gives back the same object each time instead of decoding it again.
 */
final class DecodeCache<T> {

    /** When it is full, the oldest entry makes way. */
    private static final int MAX_ENTRIES = 16;

    private record Entry<T>(byte[] bytes, T value) {}

    private final FieldReader in;
    private final Supplier<T> parser;
    private final List<Entry<T>> entries = new ArrayList<>();
    private int oldest;

    DecodeCache(FieldReader in, Supplier<T> parser) {
        this.in = in;
        this.parser = parser;
    }

    /** Reads a structure that is known to take the next {@code length} bytes. */
    T read(int length) {
        if (length > FieldReader.SCRATCH_BYTES) {
            return parser.get();
        }
        byte[] ahead = in.peek(length);
        for (int i = 0; i < entries.size(); i++) {
            Entry<T> entry = entries.get(i);
            if (Arrays.equals(entry.bytes, 0, entry.bytes.length, ahead, 0, length)) {
                in.skip(length);
                return entry.value;
            }
        }
        var entry = new Entry<>(Arrays.copyOf(ahead, length), parser.get());
        if (entries.size() < MAX_ENTRIES) {
            entries.add(entry);
        } else {
            entries.set(oldest, entry);
            oldest = (oldest + 1) % MAX_ENTRIES;
        }
        return entry.value;
    }
}
