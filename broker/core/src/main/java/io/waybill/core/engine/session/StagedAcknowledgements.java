package io.waybill.core.engine.session;

import com.carrotsearch.hppc.LongArrayList;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.record.Reason;
import io.waybill.core.record.Settlement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What one transaction has acknowledged. It is kept as its commit will name it, so that the commit need not go through it. */
final class StagedAcknowledgements {
    private record Source(Dispatcher queue, Reason reason) {}

    private record Refs(LongArrayList positions, LongArrayList messages) {}

    final List<EngineDelivery> deliveries = new ArrayList<>();
    private final Map<Source, Refs> bySource = new LinkedHashMap<>();
    private final Set<Dispatcher> queues = new HashSet<>();

    /** They are all from one backlog. */
    void add(List<EngineDelivery> run, EntryRefs refs, Reason reason) {
        Dispatcher queue = run.get(0).queue();
        Refs all = bySource.computeIfAbsent(
                new Source(queue, reason), unused -> new Refs(new LongArrayList(), new LongArrayList()));
        all.positions().add(refs.positions());
        all.messages().add(refs.messages());
        deliveries.addAll(run);
        queues.add(queue);
    }

    Set<Dispatcher> queues() {
        return queues;
    }

    List<Settlement> settlements() {
        List<Settlement> settlements = new ArrayList<>(bySource.size());
        bySource.forEach((source, refs) -> settlements.add(new Settlement(
                source.reason(),
                new EntryRefs(
                        source.queue().backlog().id(),
                        refs.positions().toArray(),
                        refs.messages().toArray()))));
        return settlements;
    }
}
