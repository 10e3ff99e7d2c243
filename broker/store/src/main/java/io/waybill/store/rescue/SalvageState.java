package io.waybill.store.rescue;

import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.LongHashSet;
import com.carrotsearch.hppc.LongLongHashMap;
import io.waybill.core.message.Destination;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Change;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.record.Settlement;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.Branch;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Snapshot;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;

/**
 * The broker's own state, fed a log that has holes. Records keep their sequences, and whatever makes up for a lost one
 * is applied between them without taking a sequence of its own.
 */
final class SalvageState {

    /** Followed by its id, the name of a queue for the messages of a backlog whose own name is lost. */
    private static final String NAMELESS = "Salvaged.";

    /** Where the messages of one backlog lie, for the positions below {@code until}. */
    private static final class Index {
        final LongLongHashMap positions = new LongLongHashMap();
        long until;
    }

    final BrokerState state;

    private final Map<Integer, BacklogDefinition> definitions;
    private final Map<Integer, Index> indexes = new HashMap<>();

    SalvageState(IntFunction<ByteBuffer> memory, Map<Integer, BacklogDefinition> definitions) {
        this.state = new BrokerState(memory);
        this.definitions = definitions;
    }

    /** What the backlog was, or else a queue that stands in for it. */
    BacklogDefinition definition(int backlog) {
        BacklogDefinition known = definitions.get(backlog);
        return known != null ? known : BacklogDefinition.queue(Destination.queue(NAMELESS + backlog));
    }

    /** Makes the backlog if the record that did is lost. */
    Backlog backlog(int id) {
        if (state.backlogs().find(id) == null) {
            amend(Reason.REQUESTED, new Change.BacklogCreated(id, definition(id)));
        }
        return state.backlogs().get(id);
    }

    void apply(LogRecord record) {
        moveTo(record.sequence() - 1);
        state.apply(record);
    }

    void amend(Reason reason, Change change) {
        applyAside(new LogRecord(state.sequence(), 0, LogRecord.BROKER, reason, change));
    }

    /** Applies a record out of its turn. */
    void applyAside(LogRecord record) {
        long sequence = state.sequence();
        try {
            apply(record);
        } finally {
            moveTo(sequence);
        }
    }

    void moveTo(long sequence) {
        if (sequence != state.sequence()) {
            // Restoring adds to the tables, so empty ones change nothing but the sequence.
            state.restore(new Snapshot.Tables(
                    sequence, state.brokerId(), 0, List.of(), List.of(), List.of(), List.of(), List.of(), List.of()));
        }
    }

    /** Those of the entries that exist, at the positions where they lie now. Each lost send shifts all after it. */
    EntryRefs locate(EntryRefs refs) {
        Backlog backlog = state.backlogs().find(refs.backlog());
        LongArrayList positions = new LongArrayList();
        LongArrayList messages = new LongArrayList();
        LongHashSet taken = new LongHashSet();
        for (int i = 0; backlog != null && i < refs.count(); i++) {
            long position = locate(backlog, refs.positions()[i], refs.messages()[i]);
            if (position != Entries.NONE && taken.add(position)) {
                positions.add(position);
                messages.add(refs.messages()[i]);
            }
        }
        return new EntryRefs(refs.backlog(), positions.toArray(), messages.toArray());
    }

    boolean holds(int backlog, long message) {
        return locate(EntryRefs.of(backlog, 0, message)).count() > 0;
    }

    List<Settlement> locate(List<Settlement> settlements) {
        return settlements.stream()
                .map(each -> new Settlement(each.reason(), locate(each.entries())))
                .filter(each -> each.entries().count() > 0)
                .toList();
    }

    /** The transactions that a restart would roll back. */
    List<Long> unprepared() {
        List<Snapshot.TransactionImage> open = state.snapshot().tables().transactions();
        state.releaseSnapshot();
        return open.stream()
                .filter(each -> each.branch() == null)
                .map(Snapshot.TransactionImage::id)
                .toList();
    }

    /** Leaves each prepared transaction only entries that exist, and that nothing newer has claimed. */
    void tidyBranches() {
        Set<List<Long>> claimed = new HashSet<>();
        List<Branch> branches = new ArrayList<>(state.transactions().prepared());
        Collections.reverse(branches);
        for (Branch branch : branches) {
            List<Settlement> kept = new ArrayList<>();
            for (Settlement settlement : locate(branch.settlements())) {
                EntryRefs refs = settlement.entries();
                for (int i = 0; i < refs.count(); i++) {
                    long position = refs.positions()[i];
                    if (state.outbound().at(refs.backlog(), position) == null
                            && claimed.add(List.of((long) refs.backlog(), position))) {
                        kept.add(new Settlement(
                                settlement.reason(), EntryRefs.of(refs.backlog(), position, refs.messages()[i])));
                    }
                }
            }
            Change again = new Change.Prepared(branch.transaction(), branch.name(), branch.user(), kept);
            applyAside(
                    new LogRecord(state.sequence(), branch.preparedAtMs(), LogRecord.BROKER, Reason.REQUESTED, again));
        }
    }

    private long locate(Backlog backlog, long stated, long message) {
        Entries entries = backlog.entries();
        if (isAt(entries, stated, message)) {
            return stated;
        }
        Index index = indexes.computeIfAbsent(backlog.id(), unused -> new Index());
        for (long at = entries.firstFrom(index.until); at != Entries.NONE; at = entries.firstFrom(at + 1)) {
            index.positions.put(entries.message(at), at);
        }
        index.until = backlog.nextPosition();
        long[] found = {index.positions.getOrDefault(message, Entries.NONE)};
        if (found[0] != Entries.NONE && !isAt(entries, found[0], message)) {
            // A dead-letter queue can hold a message twice.
            found[0] = Entries.NONE;
            entries.find(message, position -> found[0] = position);
        }
        return found[0];
    }

    private static boolean isAt(Entries entries, long position, long message) {
        return entries.contains(position) && entries.message(position) == message;
    }
}
