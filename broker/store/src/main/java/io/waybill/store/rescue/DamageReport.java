package io.waybill.store.rescue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What a verification found. Each list counts all that it is given, and keeps the first {@link #MAX_LISTED}. */
public final class DamageReport {

    public static final int MAX_LISTED = 100_000;

    /**
     * A message in one queue or subscription.
     *
     * @param sequence that of the record that stored it
     * @param id null if nothing is left that has it; from a broken record, it may itself be damaged
     */
    public record Copy(
            long sequence, @Nullable String id, @Nullable String where) {}

    /** Records that cannot be read. {@code last} is null if nothing says where they end. */
    public record Records(long first, @Nullable Long last) {}

    public static final class Listing<T> {
        private final List<T> listed = new ArrayList<>();
        private long count;

        public long count() {
            return count;
        }

        public List<T> listed() {
            return Collections.unmodifiableList(listed);
        }

        public void add(T item) {
            if (count++ < MAX_LISTED) {
                listed.add(item);
            }
        }

        void replaceAll(UnaryOperator<T> change) {
            listed.replaceAll(change);
        }

        void sort(Comparator<T> order) {
            listed.sort(order);
        }
    }

    public final Listing<Damage> damage = new Listing<>();

    /** Records whose effect is undone: the checkpoint does not have it either. */
    public final Listing<Records> lostRecords = new Listing<>();

    public final Listing<Copy> lost = new Listing<>();

    /** Saved, although a lost record may have acknowledged or moved them. */
    public final Listing<Copy> mayRepeat = new Listing<>();

    /** Set aside for an operator, because the record that committed them or rolled them back is lost. */
    public final Listing<Copy> mayBeUncommitted = new Listing<>();

    /** Whole sentences about all else that an operator should know. */
    public final Listing<String> notes = new Listing<>();

    long records;
    long messages;

    private long harmlessNotes;

    /** Whether a salvage would give just what the store held, whatever the damage. */
    public boolean isLossless() {
        return lostRecords.count + lost.count + mayRepeat.count + mayBeUncommitted.count == 0
                && notes.count == harmlessNotes;
    }

    /** For what costs nothing. */
    void noteHarmless(String note) {
        notes.add(note);
        harmlessNotes++;
    }

    /** How many records could be read. */
    public long records() {
        return records;
    }

    /** How many messages a broker would start with, counted once for each queue or subscription that holds them. */
    public long messages() {
        return messages;
    }
}
