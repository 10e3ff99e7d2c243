package io.waybill.core.engine.feature.quarantine;

import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.engine.queue.PositionSet;
import io.waybill.core.engine.runtime.EngineListener;
import io.waybill.core.engine.runtime.EngineRuntime;
import io.waybill.core.engine.runtime.Steps;
import io.waybill.core.engine.runtime.WorkBudget;
import io.waybill.core.port.SegmentStore;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;

/**
 * Quarantines the entries of records that the store has found damaged, before any consumer comes to them. It reads those
 * that are quarantined again from time to time, and lets them go on if a repair or another node has made them readable.
 */
public final class Quarantine implements EngineListener {

    private static final int PERIODS_BETWEEN_PROBES = 20;
    private static final int READS_PER_PROBE = 16;

    private final WorkBudget work;
    private final Dispatchers dispatchers;
    private final SegmentStore store;

    /** For each backlog, the position where its next probe starts. */
    private final Map<Dispatcher, Long> probedUntil = new HashMap<>();

    private NavigableMap<Long, Long> damaged = Collections.emptyNavigableMap();
    private long periods;

    public Quarantine(EngineRuntime runtime, Dispatchers dispatchers, SegmentStore store) {
        this.work = runtime.work();
        this.dispatchers = dispatchers;
        this.store = store;
    }

    @Override
    public void endPeriod() {
        boolean changed = !damaged.equals(store.damagedRecords());
        if (changed) {
            damaged = store.damagedRecords();
            dispatchers.holding().forEach(this::search);
        }
        if (changed || periods++ % PERIODS_BETWEEN_PROBES == 1) {
            List<Dispatcher> affected = dispatchers.holding().stream()
                    .filter(each -> each.retries().quarantined().size() > 0)
                    .toList();
            probedUntil.keySet().retainAll(Set.copyOf(affected));
            affected.forEach(this::probe);
        }
    }

    private void search(Dispatcher queue) {
        Entries entries = queue.backlog().entries();
        long[] below = {queue.backlog().nextPosition()};
        new Steps(work, () -> {
                    below[0] = entries.visitPageBelow(below[0], this::isAnyDamaged, position -> {
                        work.charge(WorkBudget.RECORD);
                        Entry entry = entries.get(position);
                        if (entry.has(Entry.ON_DISK) && isAnyDamaged(entry.message(), entry.message())) {
                            queue.quarantine(position);
                        }
                    });
                    return below[0] != Entries.NONE;
                })
                .soon();
    }

    private boolean isAnyDamaged(long lowest, long highest) {
        Map.Entry<Long, Long> run = damaged.floorEntry(highest);
        return run != null && run.getValue() > lowest;
    }

    /** Goes on for as long as what it reads is intact. */
    private void probe(Dispatcher queue) {
        PositionSet quarantined = queue.retries().quarantined();
        long at = quarantined.firstFrom(probedUntil.getOrDefault(queue, 0L));
        at = at == Entries.NONE ? quarantined.firstFrom(0) : at;
        var again = new Steps(work, () -> {
            probe(queue);
            return false;
        });
        long spent = work.spent();
        for (int reads = 0;
                reads < READS_PER_PROBE && work.spent() - spent < WorkBudget.STEP && at != Entries.NONE;
                reads++, at = quarantined.firstFrom(at + 1)) {
            long position = at;
            probedUntil.put(queue, position + 1);
            queue.load(queue.backlog().entries().get(position), () -> quarantined.contains(position), content -> {
                if (content != null && !content.damaged()) {
                    queue.endQuarantine(position);
                    again.soon();
                }
            });
        }
    }
}
