package io.waybill.store.rescue;

import com.carrotsearch.hppc.LongHashSet;
import com.carrotsearch.hppc.LongLongHashMap;
import io.waybill.core.record.Change;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Entry;
import java.util.HashMap;
import java.util.Map;

/** Which entries a lost record may have taken away. One that a later record mentions is cleared. */
final class UncertainEntries {

    /** Each narrow gap costs a walk over all entries, so further ones count as wide. */
    private static final int MAX_NARROW_GAPS = 64;

    /** By message: the end of the last gap that touches it, and the last record that mentions it. */
    private static final class InBacklog {
        final LongLongHashMap suspectedAt = new LongLongHashMap();
        final LongLongHashMap mentionedAt = new LongLongHashMap();
    }

    private final Map<Integer, InBacklog> backlogs = new HashMap<>();
    private final LongHashSet doubled = new LongHashSet();
    private long allSuspectedAt;
    private int narrowGaps;

    /** One record can acknowledge only what is out. Several can also have dispatched it. */
    void meet(ReadableLog.Gap gap, BrokerState state) {
        if (gap.recordKind() == LogEvidence.RecordKind.SEND) {
            return;
        }
        if (gap.until() > gap.first() + 1 || ++narrowGaps > MAX_NARROW_GAPS) {
            allSuspectedAt = gap.until();
            return;
        }
        for (Backlog backlog : state.backlogs().all()) {
            backlog.entries().forEach(position -> {
                if (backlog.entries().has(position, Entry.OUT)) {
                    suspect(backlog.id(), backlog.entries().message(position), gap.until());
                }
            });
        }
        // A purge or an expiry takes entries that wait.
        if (gap.seeming() instanceof Change.Settled settled) {
            for (long message : settled.entries().messages()) {
                suspect(settled.entries().backlog(), message, gap.until());
            }
        }
    }

    /** For a log that the store has tidied, where a single missing record is as likely a purge as an ack. */
    void takeEveryGapAsWide() {
        narrowGaps = MAX_NARROW_GAPS;
    }

    void suspect(int backlog, long message, long sequence) {
        in(backlog).suspectedAt.put(message, sequence);
    }

    /** The salvaged state may hold this message once too often, and a mention does not say which entry is meant. */
    void suspectForGood(long message) {
        doubled.add(message);
    }

    void mention(EntryRefs refs, long sequence) {
        InBacklog in = in(refs.backlog());
        for (long message : refs.messages()) {
            if (message < allSuspectedAt || in.suspectedAt.containsKey(message)) {
                in.mentionedAt.put(message, sequence);
            }
        }
    }

    boolean includes(int backlog, Entry entry) {
        InBacklog in = in(backlog);
        return doubled.contains(entry.message())
                || Math.max(entry.lastRecord(), in.mentionedAt.get(entry.message()))
                        < Math.max(allSuspectedAt, in.suspectedAt.get(entry.message()));
    }

    private InBacklog in(int backlog) {
        return backlogs.computeIfAbsent(backlog, unused -> new InBacklog());
    }
}
