package io.waybill.bridge.sending;

import io.waybill.bridge.link.DestinationPatterns;
import io.waybill.bridge.link.PeerLink;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Walk;
import io.waybill.core.engine.feature.transfer.OutboundTransfer;
import io.waybill.core.engine.feature.transfer.PeerTransfers;
import io.waybill.core.message.Destination;
import io.waybill.core.message.SystemQueues;
import io.waybill.openwire.codec.PeerFrame;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Transfers queue messages to a Waybill broker. Here a message is an outbound transfer, and keeps its place and its
 * group. The peer keeps an inbound transfer until it is told to forget it. So the two can always find out what became of
 * a message:
 *
 * <pre>
 * the peer has                             the outbound transfer
 * the inbound transfer and the message     stays open, and may be recalled
 * the inbound transfer alone               is settled; once that is on disk, the peer forgets it
 * neither                                  is given back, into its old place
 * </pre>
 *
 * Each link starts with an inquiry about all open transfers, and a recall is an inquiry too. No transfer begins during
 * one, so that no message of a group can pass another that is on its way back.
 */
final class TransferSender {
    private static final int MAX_OPEN_TRANSFERS = 100_000;

    private final PeerLink link;
    private final Session client;
    private final PeerTransfers peerTransfers;
    private final BridgeRouteTable routes;
    private final Runnable forwardDelivered;
    private final OrphanedTransfers orphaned;

    /** The route of each transfer that this link has begun. */
    private final Map<Long, BridgeRoute> routeOf = new HashMap<>();

    private final Set<BridgeRoute> changed = new LinkedHashSet<>();

    /** Arrived for good. They stay open during an inquiry, whose verdict may return them with the rest of their group. */
    private final List<OutboundTransfer> handedOver = new ArrayList<>();

    private List<OutboundTransfer> toForget = new ArrayList<>();
    private boolean reconciled;
    private boolean inquiring;
    private boolean lookingForOrphans;

    /** Null unless an inquiry has been sent and not answered. */
    private @Nullable List<OutboundTransfer> asked;

    TransferSender(
            PeerLink link,
            Session client,
            BridgeRouteTable routes,
            LocalConsumers localConsumers,
            Runnable forwardDelivered) {
        this.link = link;
        this.client = client;
        this.routes = routes;
        this.forwardDelivered = forwardDelivered;
        peerTransfers = link.local.engine().transfers().of(link.transfersId());
        orphaned = new OrphanedTransfers(link.local, localConsumers, routes);
        routes.onClose(this::closed);
    }

    void start() {
        inquire(null);
    }

    boolean isReconciled() {
        return reconciled;
    }

    /** Returns their transfers, in the same order. */
    List<OutboundTransfer> begin(List<RoutedMessage> messages) {
        List<OutboundTransfer> transfers = new ArrayList<>(messages.size());
        int start = 0;
        for (int end = 1; end <= messages.size(); end++) {
            BridgeRoute route = messages.get(start).route();
            if (end == messages.size() || messages.get(end).route() != route) {
                transfers.addAll(begin(route, messages.subList(start, end)));
                start = end;
            }
        }
        regulate();
        return transfers;
    }

    private List<OutboundTransfer> begin(BridgeRoute route, List<RoutedMessage> messages) {
        List<OutboundTransfer> transfers = link.local
                .engine()
                .transfers()
                .send(
                        route.subscriber(),
                        messages.stream().map(RoutedMessage::delivery).toList());
        for (OutboundTransfer transfer : transfers) {
            routeOf.put(transfer.number(), route);
            route.countTransfers(transfer.destination(), 1);
        }
        route.countUnderway(transfers.size());

        changed.add(route);
        return transfers;
    }

    void progressed(PeerFrame.Progress progress) {
        link.incoming.holdDuring(link.walk()
                .inBatches(progress.stored(), this::stored)
                .inBatches(progress.done(), done -> settle(open(done))));
    }

    void blocked(PeerFrame.Blocked blocked) {
        link.incoming.holdDuring(
                link.walk().inBatches(blocked.transfers(), some -> open(some).forEach(OutboundTransfer::releaseGroup)));
    }

    private void stored(long[] numbers) {
        for (OutboundTransfer transfer : open(numbers)) {
            if (!transfer.hasArrived()) {
                link.counters.sent++;
                boolean forGood = isForGood(transfer);
                if (inquiring || !forGood) {
                    arrived(transfer);
                }
                if (forGood) {
                    handedOver.add(transfer);
                }
            }
        }
        if (!inquiring) {
            settle(handedOver);
            handedOver.clear();
        }
        regulate();
    }

    private void arrived(OutboundTransfer transfer) {
        BridgeRoute route = routeOf.get(transfer.number());
        if (route != null && !transfer.hasArrived()) {
            route.countUnderway(-1);
            changed.add(route);
        }
        transfer.arrived();
    }

    /** What no consumer asked for is never recalled, so it need not be kept. */
    private boolean isForGood(OutboundTransfer transfer) {
        BridgeRoute route = routeOf.get(transfer.number());
        if (route != null) {
            return route.demand.unasked() || route.isForRemotePoints();
        }
        return SystemQueues.homeOf(transfer.destination()) != null
                || DestinationPatterns.anyCovers(link.rules.staticallyIncluded(), transfer.destination());
    }

    private void settle(List<OutboundTransfer> candidates) {
        List<OutboundTransfer> transfers = peerTransfers.settle(candidates);
        transfers.forEach(this::ended);
        toForget.addAll(transfers);
        regulate();
    }

    private void ended(OutboundTransfer transfer) {
        BridgeRoute route = routeOf.remove(transfer.number());
        if (route != null) {
            route.countTransfers(transfer.destination(), -1);
            route.countUnderway(transfer.hasArrived() ? 0 : -1);
            changed.add(route);
        }
    }

    private List<OutboundTransfer> open(long[] numbers) {
        List<OutboundTransfer> open = new ArrayList<>(numbers.length);
        for (long number : numbers) {
            OutboundTransfer transfer = peerTransfers.outbound(number);
            if (transfer != null) {
                open.add(transfer);
            }
        }
        return open;
    }

    private void regulate() {
        routes.pauseTransfers(inquiring || peerTransfers.outbound().size() >= MAX_OPEN_TRANSFERS);
        changed.forEach(BridgeRoute::grant);
        changed.clear();
    }

    void tick() {
        sendForget();
        if (peerTransfers.outbound().isEmpty()) {
            orphaned.clear();
        } else if (!inquiring && !lookingForOrphans) {
            recallOrphans();
        }
    }

    /** Any inquiry brings back what the peer has not been able to store. Returns false if one is under way. */
    boolean recallHeldBack() {
        if (inquiring || lookingForOrphans) {
            return false;
        }
        inquire(Set.of());
        return true;
    }

    private void sendForget() {
        if (!toForget.isEmpty()) {
            var forget = new PeerFrame.Forget(numbers(toForget));
            toForget = new ArrayList<>();
            client.answerWhenLogged(safe -> link.send(forget));
        }
    }

    private void closed(BridgeRoute route) {
        link.walk().each(route.queuesWithTransfers(), orphaned::add).start();
    }

    void wantedBack(Destination queue) {
        orphaned.wantedBack(queue);
    }

    private void recallOrphans() {
        lookingForOrphans = true;
        Set<Destination> due = new LinkedHashSet<>();
        Set<Destination> stranded = new HashSet<>();
        Walk walk = link.walk();
        orphaned.visitDue(walk, due::add);
        walk.then(() -> {
                    visitOrphans(walk, due, transfer -> stranded.add(transfer.destination()));
                    walk.each(due, queue -> {
                        if (!stranded.contains(queue)) {
                            orphaned.foundNone(queue);
                        }
                    });
                })
                .then(() -> {
                    lookingForOrphans = false;
                    if (!stranded.isEmpty()) {
                        inquire(stranded);
                    }
                })
                .start();
    }

    /** The transfers on these queues whose remote consumer has gone. */
    private void visitOrphans(Walk walk, Set<Destination> queues, Consumer<OutboundTransfer> visitor) {
        walk.each(queues.isEmpty() ? List.of() : peerTransfers.outbound(), transfer -> {
            BridgeRoute route = routeOf.get(transfer.number());
            if (transfer.isOpen() && queues.contains(transfer.destination()) && (route == null || !route.isActive())) {
                visitor.accept(transfer);
            }
        });
    }

    /** An operator's reclaim, or the last link's verdict, may still be giving transfers back. */
    private void inquire(@Nullable Set<Destination> recalled) {
        inquiring = true;
        // A verdict may return more than was asked about, so the peer must first forget what is no longer kept here.
        sendForget();
        regulate();
        routes.whenPaused(() -> peerTransfers.whenGivenBack(() -> link.runWhileOpen(() -> askOnceSent(recalled))));
    }

    /**
     * The first answer follows the deliveries that were already decided, and the second follows their sending. It also
     * waits for every settlement to be on disk, since the peer forgets what a first inquiry does not name.
     */
    private void askOnceSent(@Nullable Set<Destination> recalled) {
        client.answer(delivered -> link.soon(() -> {
            forwardDelivered.run();
            client.answerWhenLogged(sent -> link.soon(() -> {
                if (recalled == null) {
                    ask(false, List.copyOf(peerTransfers.outbound()));
                } else {
                    List<OutboundTransfer> orphans = new ArrayList<>();
                    Walk walk = link.walk();
                    visitOrphans(walk, recalled, orphans::add);
                    walk.then(() -> ask(true, orphans)).start();
                }
            }));
        }));
    }

    private void ask(boolean recall, List<OutboundTransfer> subjects) {
        asked = subjects;
        link.send(new PeerFrame.Inquiry(recall, numbers(subjects)));
    }

    void decided(PeerFrame.Verdict verdict) {
        List<OutboundTransfer> subjects = asked;
        if (subjects == null) {
            link.fail("it answered an inquiry that was not made");
            return;
        }
        asked = null;
        Runnable release = link.incoming.hold();
        Map<OutboundTransfer, Integer> deliveries = new LinkedHashMap<>();
        link.walk()
                .inBatches(verdict.done(), done -> settle(open(done)))
                .times(verdict.returned().length, i -> {
                    OutboundTransfer transfer = peerTransfers.outbound(verdict.returned()[i]);
                    if (transfer != null) {
                        deliveries.put(transfer, (int) verdict.deliveries()[i]);
                        ended(transfer);
                        regulate();
                    }
                })
                .then(() -> {
                    peerTransfers.giveBack(deliveries.keySet(), transfer -> deliveries.getOrDefault(transfer, 0));
                    peerTransfers.whenGivenBack(() -> endInquiry(subjects, release));
                })
                .start();
    }

    /** What is still open of the subjects is held by the peer. */
    private void endInquiry(List<OutboundTransfer> subjects, Runnable done) {
        Walk walk = link.walk();
        walk.each(subjects, transfer -> {
                    if (transfer.isOpen()) {
                        arrived(transfer);
                        regulate();
                        if (isForGood(transfer)) {
                            handedOver.add(transfer);
                        } else if (!reconciled) {
                            orphaned.add(transfer.destination());
                        }
                    }
                })
                .then(() -> walk.inBatches(handedOver, this::settle))
                .then(() -> {
                    handedOver.clear();
                    inquiring = false;
                    reconciled = true;
                    regulate();
                    done.run();
                })
                .start();
    }

    private static long[] numbers(Collection<OutboundTransfer> transfers) {
        return transfers.stream().mapToLong(OutboundTransfer::number).toArray();
    }
}
