package io.waybill.core.state;

import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.LongObjectHashMap;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The outbound, or the inbound, transfers with all other brokers. An outbound one ends when its entry leaves or waits
 * again. An inbound one outlives its entry, so that the sender can always learn whether its message got here.
 */
public final class TransferTable {

    private final Map<String, Map<Long, Transfer>> byTransfersId = new LinkedHashMap<>();

    /** By backlog, and then by position. */
    private final IntObjectHashMap<LongObjectHashMap<Transfer>> byEntry = new IntObjectHashMap<>();

    private Consumer<Transfer> detached = transfer -> {};

    public Set<String> transfersIds() {
        return Collections.unmodifiableSet(byTransfersId.keySet());
    }

    /** Oldest first. */
    public Collection<Transfer> of(String transfersId) {
        return Collections.unmodifiableCollection(
                byTransfersId.getOrDefault(transfersId, Map.of()).values());
    }

    public @Nullable Transfer find(String transfersId, long number) {
        return byTransfersId.getOrDefault(transfersId, Map.of()).get(number);
    }

    public @Nullable Transfer at(int backlog, long position) {
        LongObjectHashMap<Transfer> ofBacklog = byEntry.isEmpty() ? null : byEntry.get(backlog);
        return ofBacklog == null ? null : ofBacklog.get(position);
    }

    /** The observer hears of each transfer that loses its entry. */
    public void observe(Consumer<Transfer> observer) {
        detached = observer;
    }

    void add(Transfer transfer) {
        remove(transfer.transfersId(), transfer.number());
        byTransfersId
                .computeIfAbsent(transfer.transfersId(), unused -> new LinkedHashMap<>())
                .put(transfer.number(), transfer);
        if (transfer.hasEntry()) {
            if (!byEntry.containsKey(transfer.backlog())) {
                byEntry.put(transfer.backlog(), new LongObjectHashMap<>());
            }
            byEntry.get(transfer.backlog()).put(transfer.position(), transfer);
        }
    }

    void remove(String transfersId, long number) {
        Map<Long, Transfer> transfers = byTransfersId.get(transfersId);
        Transfer transfer = transfers == null ? null : transfers.remove(number);
        if (transfers != null && transfer != null) {
            forgetEntry(transfer);
            if (transfers.isEmpty()) {
                byTransfersId.remove(transfersId);
            }
        }
    }

    void detach(int backlog, long position) {
        Transfer transfer = at(backlog, position);
        if (transfer == null) {
            return;
        }
        if (transfer.kind() == Transfer.Kind.OUTBOUND) {
            remove(transfer.transfersId(), transfer.number());
        } else {
            forgetEntry(transfer);
            Objects.requireNonNull(byTransfersId.get(transfer.transfersId()))
                    .put(transfer.number(), transfer.withoutEntry());
        }
        detached.accept(transfer);
    }

    private void forgetEntry(Transfer transfer) {
        LongObjectHashMap<Transfer> ofBacklog = byEntry.get(transfer.backlog());
        if (ofBacklog != null && ofBacklog.remove(transfer.position()) != null && ofBacklog.isEmpty()) {
            byEntry.remove(transfer.backlog());
        }
    }

    void detachAll(int backlog) {
        LongObjectHashMap<Transfer> ofBacklog = byEntry.get(backlog);
        Arrays.stream(ofBacklog == null ? new long[0] : ofBacklog.keys().toArray())
                .sorted()
                .forEachOrdered(position -> detach(backlog, position));
    }

    Stream<Transfer> all() {
        return byTransfersId.values().stream().flatMap(transfers -> transfers.values().stream());
    }
}
