package io.waybill.core.engine.queue;

import com.carrotsearch.hppc.LongArrayList;
import io.waybill.core.engine.runtime.EngineRuntime;
import io.waybill.core.engine.runtime.HeapBudget;
import io.waybill.core.engine.runtime.LoadedMessage;
import io.waybill.core.engine.runtime.MessageLoader;
import io.waybill.core.engine.runtime.Steps;
import io.waybill.core.engine.runtime.WorkBudget;
import io.waybill.core.message.Message;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads one backlog for all its selectors. It has one window of messages at a time, which every cursor that has come
 * that far judges, so a thousand selectors take no more memory or reading than one. Cursors elsewhere take turns.
 */
final class SelectorScan {

    private static final int WINDOW_ENTRIES = 512;
    private static final int WINDOW_BYTES = 256 << 10;
    /** For the costliest selectors, which take some nanoseconds for each byte of properties. */
    private static final int BYTES_PER_UNIT = 64;

    /** What it needs of a cursor. */
    interface Reader {
        /** The key that every match has, or {@link Entry#UNCORRELATED}. */
        int correlationKey();

        /** All before this position is judged. */
        long judgedUntil();

        void passTo(long position);

        boolean wantsMore();

        /** Whether it judges without the message, which it may then be given as null. */
        boolean judgesByGroup();

        void judge(long position, @Nullable Message message);

        /** A damaged message counts as a match, so that later ones of its group wait behind it. */
        void match(long position);
    }

    /** What it needs of its backlog's dispatcher. */
    interface Source {
        long linkedUntil();

        void quarantine(long position);

        void wake();
    }

    /** From one position up to another, all the entries with one correlation key, or all. */
    private static final class Window {
        final int key;
        final long from;
        final LongArrayList positions = new LongArrayList();
        final List<@Nullable LoadedMessage> contents = new ArrayList<>();
        long until;
        int unread;

        Window(int key, long from) {
            this.key = key;
            this.from = from;
        }

        boolean serves(Reader reader) {
            return (key == Entry.UNCORRELATED || key == reader.correlationKey())
                    && from <= reader.judgedUntil()
                    && reader.judgedUntil() < until;
        }
    }

    private final Backlog backlog;
    private final Entries entries;
    private final Source source;
    private final MessageLoader loader;
    private final WorkBudget work;
    private final HeapBudget heap;
    private final Steps steps;
    private final Set<Reader> queued = new HashSet<>();
    private final ArrayDeque<Reader> inWindow = new ArrayDeque<>();
    private final ArrayDeque<Reader> elsewhere = new ArrayDeque<>();
    private @Nullable Window window;
    private @Nullable CorrelationIndex correlations;

    SelectorScan(Backlog backlog, Source source, EngineRuntime runtime) {
        this.backlog = backlog;
        this.entries = backlog.entries();
        this.source = source;
        this.loader = runtime.loader();
        this.work = runtime.work();
        this.heap = runtime.selections();
        this.steps = new Steps(work, () -> {
            source.wake();
            return step();
        });
    }

    /** Returns whether the reader has got further at once. If it will later, the dispatcher is woken then. */
    boolean advance(Reader reader) {
        long before = reader.judgedUntil();
        if (before >= source.linkedUntil() || !reader.wantsMore() || !queued.add(reader)) {
            return false;
        }
        (window != null && window.serves(reader) ? inWindow : elsewhere).addLast(reader);
        boolean more = true;
        while (more && !work.isSpent()) {
            more = step();
        }
        if (more) {
            steps.soon();
        }
        return reader.judgedUntil() > before;
    }

    /** Dispatch has had its look, so a window that all have judged need no longer be kept. */
    void endTurn() {
        if (window != null && inWindow.isEmpty()) {
            window = null;
        }
    }

    void removing(long position, Entry entry) {
        if (correlations != null) {
            correlations.removing(position, entry.correlationKey());
        }
    }

    void clear() {
        if (correlations != null) {
            correlations.clear();
        }
        inWindow.clear();
        elsewhere.clear();
    }

    /** Returns whether it can do more at once. */
    private boolean step() {
        Window open = window;
        if (open != null && !inWindow.isEmpty()) {
            if (open.unread > 0) {
                return false;
            }
            if (judge(inWindow.getFirst(), open)) {
                queued.remove(inWindow.removeFirst());
            }
        } else if (!elsewhere.isEmpty() && elsewhere.getFirst().judgesByGroup()) {
            judgeUnread(elsewhere.removeFirst());
        } else if (!elsewhere.isEmpty()) {
            open(elsewhere.removeFirst());
        }
        return !queued.isEmpty() && (!inWindow.isEmpty() || !elsewhere.isEmpty());
    }

    /** Returns whether the reader has finished with the window. */
    private boolean judge(Reader reader, Window open) {
        int found = Arrays.binarySearch(open.positions.buffer, 0, open.positions.size(), reader.judgedUntil());
        long spent = work.spent();
        for (int i = found >= 0 ? found : -found - 1; i < open.positions.size(); i++) {
            if (!reader.wantsMore() || work.spent() - spent >= WorkBudget.STEP) {
                return !reader.wantsMore();
            }
            long position = open.positions.get(i);
            LoadedMessage content = open.contents.get(i);
            reader.passTo(position + 1);
            work.charge(content == null ? 1 : 1 + content.message().properties().length / BYTES_PER_UNIT);
            if (content != null && content.damaged()) {
                source.quarantine(position);
                if (entries.contains(position)) {
                    reader.match(position);
                }
            } else if (content != null && entries.contains(position)) {
                reader.judge(position, content.message());
            }
        }
        reader.passTo(open.until);
        return true;
    }

    private void judgeUnread(Reader reader) {
        long limit = source.linkedUntil();
        for (int left = WorkBudget.STEP; left > 0 && reader.judgedUntil() < limit && reader.wantsMore(); left--) {
            long position = skip(Entry.UNCORRELATED, reader.judgedUntil());
            reader.passTo(Math.min(position + 1, limit));
            work.charge(1);
            if (position < limit) {
                reader.judge(position, null);
            }
        }
        queued.remove(reader);
    }

    private void open(Reader first) {
        var opened = new Window(first.correlationKey(), first.judgedUntil());
        opened.until = first.wantsMore() ? fill(opened) : opened.from;
        window = opened;
        if (opened.serves(first)) {
            inWindow.addLast(first);
        } else if (first.wantsMore()) {
            // The index is still being built.
            elsewhere.addLast(first);
        } else {
            queued.remove(first);
        }
        if (!opened.positions.isEmpty()) {
            work.charge(elsewhere.size() / 16);
            elsewhere.removeIf(other -> opened.serves(other) && inWindow.add(other));
        }
    }

    /** Starts to read its messages, and returns where it ends. */
    private long fill(Window opened) {
        long limit = source.linkedUntil();
        long spent = work.spent();
        long at = opened.from;
        for (long bytes = 0; at < limit && opened.positions.size() < WINDOW_ENTRIES && bytes < WINDOW_BYTES; ) {
            at = skip(opened.key, at);
            if (at < limit
                    && entries.contains(at)
                    && (opened.key == Entry.UNCORRELATED || entries.correlationKey(at) == opened.key)) {
                bytes += read(opened, at++);
            } else if (work.spent() - spent >= WorkBudget.STEP) {
                break;
            }
        }
        return Math.min(at, limit);
    }

    private long skip(int key, long from) {
        if (key == Entry.UNCORRELATED) {
            long found = entries.firstFrom(from);
            return found == Entries.NONE ? backlog.nextPosition() : found;
        }
        correlations = correlations == null ? new CorrelationIndex(backlog, work, heap) : correlations;
        return correlations.skip(key, from);
    }

    private int read(Window into, long position) {
        int index = into.positions.size();
        Entry entry = entries.get(position);
        into.positions.add(position);
        into.contents.add(null);
        into.unread++;
        loader.load(backlog.definition().destination(), entry, () -> entries.contains(position), content -> {
            into.contents.set(index, content);
            // Until the window is open, its caller is still here to go on with it.
            if (--into.unread == 0 && into == window) {
                steps.soon();
            }
        });
        return entry.size();
    }
}
