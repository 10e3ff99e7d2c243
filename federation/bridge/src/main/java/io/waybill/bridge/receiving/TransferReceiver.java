package io.waybill.bridge.receiving;

import io.waybill.bridge.link.NetworkTopology;
import io.waybill.bridge.link.PeerLink;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Walk;
import io.waybill.core.engine.feature.transfer.InboundTransfer;
import io.waybill.core.engine.feature.transfer.OutboundTransfer;
import io.waybill.core.engine.feature.transfer.PeerTransfers;
import io.waybill.core.engine.feature.transfer.Transfers;
import io.waybill.core.message.Destination;
import io.waybill.core.state.Entry;
import io.waybill.openwire.codec.PeerFrame;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.LongStream;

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
        link.incoming.holdDuring(link.walk().inBatches(numbers, this::forgetNow));
    }

    private void forgetNow(long[] numbers) {
        for (long number : numbers) {
            messages.forgetIfAtHome(number);
        }
        peerTransfers.forget(Arrays.stream(numbers)
                .mapToObj(peerTransfers::inbound)
                .filter(Objects::nonNull)
                .toList());
    }

    void answer(PeerFrame.Inquiry inquiry) {
        long[] asked = inquiry.transfers();
        Set<Long> named = new HashSet<>(2 * asked.length);
        Walk walk = link.walk().times(asked.length, i -> named.add(asked[i]));
        link.incoming.holdDuring(walk.then(() -> {
            if (named.size() < asked.length) {
                link.fail("its inquiry names a transfer twice");
            } else {
                new Answer(walk, named).to(inquiry);
            }
        }));
    }

    /** One verdict in the making. A message that leaves after it was found to be held is reported as any other. */
    private final class Answer {
        private final Walk walk;
        private final Set<Long> named;
        private final LongStream.Builder done = LongStream.builder();
        private final LongStream.Builder returned = LongStream.builder();
        private final LongStream.Builder deliveries = LongStream.builder();
        private final Set<Group> recalled = new HashSet<>();
        private final Set<Destination> inUse = new HashSet<>();

        Answer(Walk walk, Set<Long> named) {
            this.walk = walk;
            this.named = named;
        }

        void to(PeerFrame.Inquiry inquiry) {
            messages.confirm();
            walk.each(messages.abandonTransfers(), number -> {
                if (!named.contains(number)) {
                    giveUp(number, 0);
                }
            });
            if (!inquiry.recall()) {
                begin(walk, named);
            }
            walk.times(inquiry.transfers().length, i -> judge(inquiry.transfers()[i], inquiry.recall()));
            if (inquiry.recall()) {
                returnIdle();
            }
            walk.then(() -> {
                var verdict = new PeerFrame.Verdict(
                        done.build().toArray(),
                        returned.build().toArray(),
                        deliveries.build().toArray());
                client.answerWhenLogged(safe -> link.send(verdict));
            });
        }

        private void judge(long number, boolean recall) {
            InboundTransfer transfer = peerTransfers.inbound(number);
            if (transfer == null) {
                giveUp(number, 0);
            } else if (!isRecallable(transfer)) {
                done.add(number);
            } else if (recall && !transfer.isOut()) {
                recalled.add(Group.of(transfer));
            } else if (recall && inUse.add(transfer.destination())) {
                topology.wantedBack(transfer.destination());
            }
        }

        /**
         * A group goes back only if none of it is out, and newest first. If a consumer here starts on it between two steps,
         * it has the oldest messages and so passes none that went back.
         */
        private void returnIdle() {
            var idle = new IdleTransfers(
                    walk,
                    transfer -> recalled.contains(Group.of(transfer))
                            && (transfer.groupKey() != Entry.UNGROUPED || named.contains(transfer.number())));
            walk.then(() -> walk.inBatches(idle.newestFirst, some -> {
                List<InboundTransfer> leaving =
                        some.stream().filter(idle::isStillIdle).toList();
                leaving.forEach(transfer -> giveUp(transfer.number(), transfer.deliveries()));
                peerTransfers.returnRecalled(leaving);
            }));
        }

        private void giveUp(long number, int timesDelivered) {
            returned.add(number);
            deliveries.add(timesDelivered);
        }
    }

    /** Finds, among the wanted transfers, those that can be recalled and of whose group nothing is out. */
    private final class IdleTransfers {
        final Deque<InboundTransfer> newestFirst = new ArrayDeque<>();
        private final Set<Group> busy = new HashSet<>();

        IdleTransfers(Walk walk, Predicate<InboundTransfer> wanted) {
            peerTransfers.visitInbound(walk, transfer -> {
                if (wanted.test(transfer) && isStillIdle(transfer)) {
                    newestFirst.addFirst(transfer);
                }
            });
        }

        boolean isStillIdle(InboundTransfer transfer) {
            if (!isRecallable(transfer)) {
                return false;
            }
            boolean out = transfer.isOut();
            if (out && transfer.groupKey() != Entry.UNGROUPED) {
                busy.add(Group.of(transfer));
            }
            return !out && !busy.contains(Group.of(transfer));
        }
    }

    /** Only such a message may be given back. */
    private boolean isRecallable(InboundTransfer transfer) {
        return transfer.isHeld() && !messages.keepsForGood(transfer.destination());
    }

    /** The sender has no other open transfers than these, and may use the other numbers again. */
    private void begin(Walk walk, Set<Long> open) {
        LongStream.Builder stale = LongStream.builder();
        peerTransfers.visitInbound(walk, transfer -> {
            if (!open.contains(transfer.number())) {
                stale.add(transfer.number());
            }
        });
        walk.then(() -> walk.inBatches(stale.build().toArray(), this::forgetNow))
                .then(() -> {
                    peerTransfers.onDone(transfer -> link.runWhileOpen(() -> left(transfer.number())));
                    // An earlier release breaks a deadlock at its own end, by keeping what it has received.
                    if (link.peer.knowsBlockedTransfers()) {
                        link.after(DEADLOCK_CHECK_MS, this::breakDeadlocks);
                    }
                });
    }

    /** A report costs a sync, and says nothing new to a sender that has let go already. */
    private void left(long number) {
        if (!messages.forgetIfAtHome(number)) {
            report(number);
        }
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

    /**
     * If a group's messages enter at two brokers, each may transfer the group to the other, and neither could then deliver
     * what it has received. No order is promised for such a group, so the sender is told to go on with it. The transfers
     * stay open, since only their sender can take the messages to a consumer on a third broker.
     */
    private void breakDeadlocks() {
        Walk walk = link.walk();
        Transfers transfers = link.local.engine().transfers();
        Map<Group, OutboundTransfer> outbound = new HashMap<>();
        if (peerTransfers.hasInbound()) {
            walk.each(
                    transfers.openIds(),
                    id -> walk.each(transfers.of(id).outbound(), transfer -> {
                        if (transfer.groupKey() != Entry.UNGROUPED) {
                            outbound.put(new Group(transfer.destination(), transfer.groupKey()), transfer);
                        }
                    }));
        }
        walk.then(() -> {
                    if (!outbound.isEmpty()) {
                        reportIdleAmong(walk, outbound);
                    }
                })
                .then(() -> link.after(DEADLOCK_CHECK_MS, this::breakDeadlocks))
                .start();
    }

    /** Only an outbound transfer that has stayed open through the whole search shows that its group is stuck. */
    private void reportIdleAmong(Walk walk, Map<Group, OutboundTransfer> outbound) {
        var idle = new IdleTransfers(walk, transfer -> outbound.containsKey(Group.of(transfer)));
        List<Long> blocked = new ArrayList<>();
        walk.then(() -> walk.each(idle.newestFirst, transfer -> {
                    if (Objects.requireNonNull(outbound.get(Group.of(transfer))).isOpen()
                            && idle.isStillIdle(transfer)) {
                        blocked.add(transfer.number());
                    }
                }))
                .then(() -> {
                    if (!blocked.isEmpty()) {
                        var frame = new PeerFrame.Blocked(InboundMessages.drain(blocked));
                        client.answerWhenLogged(safe -> link.send(frame));
                    }
                });
    }
}
