package io.waybill.core.engine.runtime;

import static io.waybill.core.state.Entries.NONE;

import io.waybill.core.message.Destination;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import java.util.ArrayDeque;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Walks a backlog's messages in order of arrival, reading a few at a time. It skips what leaves meanwhile. */
public final class BacklogCursor {

    private static final int READ_AHEAD_ENTRIES = 512;
    private static final int READ_AHEAD_BYTES = 256 << 10;

    public record Item(long position, Entry entry, LoadedMessage content) {}

    private static final class Slot {
        final long position;

        @Nullable
        LoadedMessage content;

        Slot(long position) {
            this.position = position;
        }
    }

    private final Destination holder;
    private final Entries entries;
    private final LongUnaryOperator firstFrom;
    private final MessageLoader loader;
    private final long untilPosition;
    private final Runnable loaded;
    private final ArrayDeque<Slot> ahead = new ArrayDeque<>();
    private long nextPosition;
    private boolean asking;

    /** {@code loaded} runs whenever {@link #poll} may have more to give after it gave null. */
    public BacklogCursor(Backlog backlog, MessageLoader loader, long untilPosition, Runnable loaded) {
        this(backlog, backlog.entries()::firstFrom, loader, untilPosition, loaded);
    }

    /** It visits only the entries that {@code firstFrom} finds. */
    public BacklogCursor(
            Backlog backlog, LongUnaryOperator firstFrom, MessageLoader loader, long untilPosition, Runnable loaded) {
        this.holder = backlog.definition().destination();
        this.entries = backlog.entries();
        this.firstFrom = firstFrom;
        this.loader = loader;
        this.untilPosition = untilPosition;
        this.loaded = loaded;
    }

    /** The next message, or null if it is still being read or there is none. */
    public @Nullable Item poll() {
        while (!ahead.isEmpty() || readAhead()) {
            Slot slot = ahead.getFirst();
            boolean present = entries.contains(slot.position);
            if (present && slot.content == null) {
                return null;
            }
            ahead.removeFirst();
            if (present && slot.content != null) {
                return new Item(slot.position, entries.get(slot.position), slot.content);
            }
        }
        return null;
    }

    public boolean hasPassed(long position) {
        return position < (ahead.isEmpty() ? nextPosition : ahead.getFirst().position);
    }

    public boolean isAtEnd() {
        return ahead.isEmpty() && following() == NONE;
    }

    private long following() {
        long position = firstFrom.applyAsLong(nextPosition);
        return position < untilPosition ? position : NONE;
    }

    private boolean readAhead() {
        asking = true;
        long bytes = 0;
        for (long at = following();
                at != NONE && ahead.size() < READ_AHEAD_ENTRIES && bytes < READ_AHEAD_BYTES;
                at = following()) {
            Slot slot = new Slot(at);
            Entry entry = entries.get(at);
            ahead.addLast(slot);
            nextPosition = at + 1;
            bytes += entry.size();
            loader.load(holder, entry, () -> entries.contains(slot.position), content -> fill(slot, content));
        }
        asking = false;
        return !ahead.isEmpty();
    }

    private void fill(Slot slot, @Nullable LoadedMessage content) {
        slot.content = content;
        if (!asking) {
            loaded.run();
        }
    }
}
