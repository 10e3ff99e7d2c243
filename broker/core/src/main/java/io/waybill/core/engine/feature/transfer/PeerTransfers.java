package io.waybill.core.engine.feature.transfer;

import io.waybill.core.engine.api.InvalidCall;
import io.waybill.core.engine.api.Walk;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.engine.queue.Hold;
import io.waybill.core.engine.runtime.Journal;
import io.waybill.core.record.Attempts;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.record.Settlement;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Transfer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The open transfers with one other broker. Each is outbound on one side and inbound on the other, so after any cut
 * or crash the two can agree on which of them has a message.
 */
public final class PeerTransfers {

    private final Journal journal;
    private final BrokerState state;
    private final Dispatchers dispatchers;
    private final Supplier<Walk> walks;
    private final String id;
    private final Map<Long, OutboundTransfer> outbound = new LinkedHashMap<>();
    private final List<Runnable> afterGivingBack = new ArrayList<>();
    private int givingBack;
    private @Nullable Consumer<InboundTransfer> done;

    PeerTransfers(Journal journal, BrokerState state, Dispatchers dispatchers, Supplier<Walk> walks, String id) {
        this.journal = journal;
        this.state = state;
        this.dispatchers = dispatchers;
        this.walks = walks;
        this.id = id;
    }

    /** Oldest first. */
    public Collection<OutboundTransfer> outbound() {
        return Collections.unmodifiableCollection(outbound.values());
    }

    public @Nullable OutboundTransfer outbound(long number) {
        return outbound.get(number);
    }

    /** The other broker keeps them, or has had them consumed. Returns those that were open, once each. */
    public List<OutboundTransfer> settle(List<OutboundTransfer> settled) {
        List<OutboundTransfer> closed = new ArrayList<>(settled.size());
        Map<Dispatcher, List<OutboundTransfer>> byQueue = new LinkedHashMap<>();
        for (OutboundTransfer transfer : settled) {
            if (outbound.remove(transfer.number(), transfer)) {
                byQueue.computeIfAbsent(transfer.hold.queue(), unused -> new ArrayList<>())
                        .add(transfer);
                closed.add(transfer);
            }
        }
        byQueue.forEach((queue, its) -> {
            long[] positions =
                    its.stream().mapToLong(OutboundTransfer::position).toArray();
            journal.write(LogRecord.BROKER, Reason.FORWARDED, new Change.Settled(queue.refs(positions)));
            for (OutboundTransfer transfer : its) {
                transfer.close().end();
            }
        });
        return closed;
    }

    /**
     * They regain their places in steps, oldest first, and a group waits for the last of its own. {@code deliveries} says
     * how often the other broker's consumers may have seen each.
     */
    public void giveBack(Collection<OutboundTransfer> returned, ToIntFunction<OutboundTransfer> deliveries) {
        givingBack++;
        var inOrder = new PriorityQueue<>(returned.size() + 1, Comparator.comparingLong(OutboundTransfer::position));
        walks.get()
                .inBatches(returned, inOrder::addAll)
                .times(returned.size(), any -> giveBack(inOrder.remove(), deliveries))
                .then(this::gaveBack)
                .start();
    }

    private void giveBack(OutboundTransfer transfer, ToIntFunction<OutboundTransfer> deliveries) {
        if (outbound.remove(transfer.number(), transfer)) {
            Attempts attempts = transfer.hold.attempts().deliveredAtLeast(deliveries.applyAsInt(transfer));
            transfer.close().giveBack(LogRecord.BROKER, Reason.FORWARDED, attempts);
        }
    }

    private void gaveBack() {
        if (--givingBack == 0) {
            List<Runnable> due = List.copyOf(afterGivingBack);
            afterGivingBack.clear();
            due.forEach(Runnable::run);
        }
    }

    /** Runs the action once nothing is being given back, which may be at once. It may call the engine. */
    public void whenGivenBack(Runnable action) {
        if (givingBack == 0) {
            action.run();
        } else {
            afterGivingBack.add(action);
        }
    }

    public boolean hasInbound() {
        return !state.inbound().of(id).isEmpty();
    }

    /** Adds to the walk a visit to each inbound transfer that there is now, oldest first. */
    public void visitInbound(Walk walk, Consumer<InboundTransfer> visitor) {
        walk.each(
                state.inbound().of(id), transfer -> visitor.accept(new InboundTransfer(state, dispatchers, transfer)));
    }

    public @Nullable InboundTransfer inbound(long number) {
        Transfer transfer = state.inbound().find(id, number);
        return transfer == null ? null : new InboundTransfer(state, dispatchers, transfer);
    }

    /** A message that is still held stays, as any other. */
    public void forget(List<InboundTransfer> inbound) {
        end(inbound, List.of());
    }

    /** Their messages, none of which may be out, leave with them, because the sender takes them back. */
    public void returnRecalled(List<InboundTransfer> inbound) {
        if (inbound.stream().anyMatch(InboundTransfer::isOut)) {
            throw new InvalidCall("a message that is out cannot be recalled");
        }
        if (inbound.stream().mapToLong(InboundTransfer::number).distinct().count() < inbound.size()) {
            throw new InvalidCall("a message cannot be recalled twice");
        }
        end(
                inbound,
                inbound.stream()
                        .map(InboundTransfer::entry)
                        .filter(Objects::nonNull)
                        .map(entry -> new Settlement(Reason.FORWARDED, entry))
                        .toList());
    }

    /** Hears of each inbound transfer whose message has just left its queue. It must not call the engine. */
    public void onDone(@Nullable Consumer<InboundTransfer> listener) {
        done = listener;
    }

    private void end(List<InboundTransfer> inbound, List<Settlement> recalled) {
        if (!inbound.isEmpty()) {
            long[] numbers = inbound.stream().mapToLong(InboundTransfer::number).toArray();
            journal.write(LogRecord.BROKER, Reason.REQUESTED, new Change.InboundEnded(id, numbers, recalled));
        }
    }

    OutboundTransfer open(Transfer transfer, Hold hold) {
        var opened = new OutboundTransfer(transfer, hold);
        outbound.put(opened.number(), opened);
        return opened;
    }

    void left(Transfer inbound) {
        if (done != null) {
            done.accept(new InboundTransfer(state, dispatchers, inbound));
        }
    }
}
