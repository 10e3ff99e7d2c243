package io.waybill.bridge.receiving;

import io.waybill.bridge.link.NetworkTopology;
import io.waybill.bridge.link.PeerLink;
import io.waybill.core.engine.Engine;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.feature.transfer.InboundTransfer;
import io.waybill.core.engine.feature.transfer.PeerTransfers;
import io.waybill.core.message.Destination;
import io.waybill.core.state.Entry;
import io.waybill.openwire.codec.PeerFrame;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Answers for the transfers from a Waybill broker to this one. It says nothing that is not yet on disk. */
final class TransferReceiver {
    /** Messages that leave within this time are reported together, and share a sync. */
    private static final long REPORT_DELAY_MS = 5;

    private static final long DEADLOCK_CHECK_MS = 2000;

    private record Group(Destination queue, long key) {
        static Group of(InboundTransfer transfer) {
            return new Group(transfer.destination(), transfer.groupKey());
        }
    }

    private final PeerLink link;
    private final Session client;
    private final PeerTransfers peerTransfers;
    private final InboundMessages messages;
    private final NetworkTopology topology;
    private final List<Long> unreported = new ArrayList<>();

    /** Transfers that were reported as done while their messages are still here. The sender may have no copy any more. */
    private final Set<Long> kept = new HashSet<>();

    TransferReceiver(PeerLink link, Session client, InboundMessages messages, NetworkTopology topology) {
        this.link = link;
        this.client = client;
        this.messages = messages;
        this.topology = topology;
        peerTransfers = link.local.engine().transfers().of(link.transfersId());
    }

    void close() {
        peerTransfers.onDone(null);
    }

    void forget(long[] numbers) {
        Arrays.stream(numbers).forEach(kept::remove);
        peerTransfers.forget(Arrays.stream(numbers)
                .mapToObj(peerTransfers::inbound)
                .filter(Objects::nonNull)
                .toList());
    }

    void answer(PeerFrame.Inquiry inquiry) {
        if (Arrays.stream(inquiry.transfers()).distinct().count() < inquiry.transfers().length) {
            link.fail("its inquiry names a transfer twice");
            return;
        }
        messages.confirm();
        if (!inquiry.recall()) {
            begin(inquiry.transfers());
        }
        Set<Long> absent = new HashSet<>(messages.abandonTransfers());
        List<Long> done = new ArrayList<>();
        List<InboundTransfer> held = new ArrayList<>();
        for (long number : inquiry.transfers()) {
            InboundTransfer transfer = peerTransfers.inbound(number);
            if (transfer == null) {
                absent.add(number);
            } else if (isRecallable(transfer)) {
                held.add(transfer);
            } else {
                done.add(number);
            }
        }
        List<InboundTransfer> returned = inquiry.recall() ? returnable(held) : List.of();
        List<Long> numbers =
                new ArrayList<>(returned.stream().map(InboundTransfer::number).toList());
        numbers.addAll(absent);
        long[] deliveries = Arrays.copyOf(
                returned.stream().mapToLong(InboundTransfer::deliveries).toArray(), numbers.size());
        peerTransfers.returnRecalled(returned);
        var verdict = new PeerFrame.Verdict(InboundMessages.drain(done), InboundMessages.drain(numbers), deliveries);
        client.answerWhenLogged(safe -> link.send(verdict));
    }

    /** Only such a message may be given back. */
    private boolean isRecallable(InboundTransfer transfer) {
        return transfer.isHeld() && !kept.contains(transfer.number()) && !messages.keepsForGood(transfer.destination());
    }

    /** The sender has no other open transfers than these, and may use the other numbers again. */
    private void begin(long[] open) {
        Set<Long> named = Arrays.stream(open).boxed().collect(Collectors.toSet());
        forget(peerTransfers.inbound().stream()
                .mapToLong(InboundTransfer::number)
                .filter(number -> !named.contains(number))
                .toArray());
        peerTransfers.onDone(transfer -> link.runWhileOpen(() -> report(transfer.number())));
        link.every(DEADLOCK_CHECK_MS, this::breakDeadlocks);
    }

    private void report(long number) {
        if (unreported.isEmpty()) {
            link.after(REPORT_DELAY_MS, () -> {
                var progress = new PeerFrame.Progress(new long[0], InboundMessages.drain(unreported));
                client.answerWhenLogged(safe -> link.send(progress));
            });
        }
        unreported.add(number);
    }

    /** A group goes back whole or not at all, or its next consumer here would pass the messages that went back. */
    private List<InboundTransfer> returnable(List<InboundTransfer> recalled) {
        Set<Group> groups = new HashSet<>();
        Set<Destination> inUse = new HashSet<>();
        List<InboundTransfer> returnable = new ArrayList<>();
        for (InboundTransfer transfer : recalled) {
            if (transfer.isOut()) {
                inUse.add(transfer.destination());
            } else if (transfer.groupKey() == Entry.UNGROUPED) {
                returnable.add(transfer);
            } else {
                groups.add(Group.of(transfer));
            }
        }
        inUse.forEach(topology::wantedBack);
        returnable.addAll(idleAmong(groups));
        return returnable;
    }

    /** All that can be recalled of those groups of which nothing is out. */
    private List<InboundTransfer> idleAmong(Set<Group> groups) {
        List<InboundTransfer> members = peerTransfers.inbound().stream()
                .filter(transfer -> groups.contains(Group.of(transfer)) && isRecallable(transfer))
                .toList();
        Set<Group> busy =
                members.stream().filter(InboundTransfer::isOut).map(Group::of).collect(Collectors.toSet());
        return members.stream()
                .filter(transfer -> !busy.contains(Group.of(transfer)))
                .toList();
    }

    /**
     * If a group's messages enter at two brokers, each may transfer the group to the other, and neither could then deliver
     * what it has received. No order is promised for such a group, so this broker keeps those messages for good.
     */
    private void breakDeadlocks() {
        if (peerTransfers.inbound().isEmpty()) {
            return;
        }
        Engine engine = link.local.engine();
        Set<Group> outbound = engine.transfers().openIds().stream()
                .flatMap(id -> engine.transfers().of(id).outbound().stream())
                .filter(transfer -> transfer.groupKey() != Entry.UNGROUPED)
                .map(transfer -> new Group(transfer.destination(), transfer.groupKey()))
                .collect(Collectors.toSet());
        if (!outbound.isEmpty()) {
            for (InboundTransfer transfer : idleAmong(outbound)) {
                kept.add(transfer.number());
                report(transfer.number());
            }
        }
    }
}
