package io.waybill.bridge.sending;

import io.waybill.body.MessageFormats;
import io.waybill.bridge.link.PeerLink;
import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.feature.transfer.OutboundTransfer;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.record.Reason;
import io.waybill.openwire.codec.BrokerPath;
import io.waybill.openwire.codec.PeerFrame;
import io.waybill.openwire.codec.PeerFrame.Forward;
import io.waybill.openwire.codec.RemoteError;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Sends what the routes are given, a batch at a time and without waiting. A transfer leaves once it is on disk. Any other
 * message leaves at once, and is settled when the peer has answered for it.
 */
final class Forwarder {
    /** How far one topic route may fall behind another before a message crosses a second time. */
    private static final int MAX_RECENT_TOPIC_MESSAGES = 16_384;

    /** Room for the ids, destinations and path that a message's size does not count. */
    private static final int FRAME_OVERHEAD_BYTES = 4096;

    private record TopicMessage(Destination topic, MessageId id) {}

    /** A delivery without its message, which need not stay on the heap. */
    private record Held(BridgeRoute route, Delivery delivery) {}

    /** One message on its way, and the deliveries that its answer settles. */
    private static final class PendingForward {
        final List<Held> waiting = new ArrayList<>(1);
        boolean answered;
    }

    private final PeerLink link;
    private final Session client;
    private final TopicFilter topics;
    private final @Nullable TransferSender transferSender;
    private final @Nullable String producer;
    private final Map<Integer, PendingForward> unanswered = new HashMap<>();
    private final Map<TopicMessage, PendingForward> recent = new LinkedHashMap<>();
    private final Map<BridgeRoute, List<Delivery>> confirmed = new LinkedHashMap<>();
    private List<RoutedMessage> unsent = new ArrayList<>();
    private long windowBytes;
    private boolean forwardDue;
    private int lastRequestId;
    // Messages come in runs from one queue, whose name need not be taken apart for each.
    private @Nullable Destination lastHolder;
    private @Nullable Destination lastQueueOnPeer;

    Forwarder(PeerLink link, Session client, TopicFilter topics, @Nullable TransferSender transferSender) {
        this.link = link;
        this.client = client;
        this.topics = topics;
        this.transferSender = transferSender;
        producer = link.peer.isWaybill() ? null : link.connectionId + ":1:1";
    }

    void add(RoutedMessage routed) {
        unsent.add(routed);
    }

    void forwardSoon(long messageBytes) {
        windowBytes += messageBytes;
        if (!forwardDue && (windowBytes > 0 || !unsent.isEmpty())) {
            forwardDue = true;
            link.soon(this::forward);
        }
    }

    void forward() {
        List<RoutedMessage> batch = unsent;
        long bytes = windowBytes;
        unsent = new ArrayList<>();
        windowBytes = 0;
        forwardDue = false;
        List<RoutedMessage> toTransfer = new ArrayList<>();
        for (RoutedMessage given : batch) {
            RoutedMessage routed = inPeersFormat(given);
            if (routed.route().isActive() && fits(routed)) {
                if (transferSender != null && routed.route().isForAQueue()) {
                    toTransfer.add(routed);
                } else {
                    sendUnlessNeedless(routed);
                }
            }
        }
        settleConfirmed();
        Runnable written = bytes == 0 ? null : () -> client.flushed(bytes);
        if (transferSender == null || toTransfer.isEmpty()) {
            link.flush(written);
            return;
        }
        List<OutboundTransfer> transfers = transferSender.begin(toTransfer);
        if (transfers.size() != toTransfer.size()) {
            // The engine has ended this client. The next link's inquiry gives back the transfers that were begun.
            link.fail("this broker took its messages back");
            return;
        }
        client.answer(safe -> {
            for (int i = 0; i < transfers.size(); i++) {
                link.send(frame(toTransfer.get(i), 0, transfers.get(i).number()));
            }
            link.flush(written);
        });
    }

    private RoutedMessage inPeersFormat(RoutedMessage routed) {
        return routed.message().fitsFirstFormat() || link.peer.takesEveryFormat()
                ? routed
                : new RoutedMessage(routed.route(), routed.delivery(), MessageFormats.inFirstFormat(routed.message()));
    }

    /** A frame that is too large would break this link and each one after it. */
    private boolean fits(RoutedMessage routed) {
        long limit = link.peer.maxFrameBytes();
        if (routed.message().size() <= limit - FRAME_OVERHEAD_BYTES) {
            return true;
        }
        String cause = "The broker " + link.peer.name() + " takes no frame of more than " + limit + " bytes";
        routed.route().subscriber().reject(List.of(routed.delivery()), Reason.REJECTED, cause);
        return false;
    }

    private void sendUnlessNeedless(RoutedMessage routed) {
        BridgeRoute route = routed.route();
        Message message = routed.message();
        boolean topic = route.destination().isTopic();
        if (topic && !topics.passes(route, message)) {
            route.subscriber().acknowledge(List.of(routed.delivery()), null);
            return;
        }
        var pending = new PendingForward();
        PendingForward earlier = topic && topics.mayRepeat() ? remember(message, pending) : null;
        var held = new Held(route, routed.delivery());
        route.unanswered++;
        if (earlier == null) {
            pending.waiting.add(held);
            unanswered.put(++lastRequestId, pending);
            link.send(frame(routed, lastRequestId, 0));
        } else if (earlier.answered) {
            confirm(held);
        } else {
            earlier.waiting.add(held);
        }
    }

    private @Nullable PendingForward remember(Message message, PendingForward pending) {
        if (recent.size() > MAX_RECENT_TOPIC_MESSAGES) {
            recent.remove(recent.keySet().iterator().next());
        }
        return recent.putIfAbsent(new TopicMessage(message.destination(), message.id()), pending);
    }

    private Forward frame(RoutedMessage routed, int requestId, long transferNumber) {
        Message message = routed.message();
        Destination to = routed.route().destination().isTopic() ? message.destination() : queueOnPeer(routed);
        if (!to.equals(message.destination())) {
            message = message.amended(message.id(), to, message.expiresAtMs(), message.properties());
        }
        return new Forward(
                requestId,
                transferNumber == 0,
                BrokerPath.with(
                        message, pathAfter(routed), producer, routed.delivery().originalDestination()),
                routed.delivery().redeliveries(),
                link.peer.isWaybill()
                        ? new PeerFrame.TransferInfo(transferNumber, to.isTopic() && topics.fansOut(message))
                        : null);
    }

    /**
     * A message starts afresh at its home, so that any consumer in the network can have it. So does one that is replayed
     * to a Waybill broker: it goes as a transfer, which cannot circle.
     */
    private List<String> pathAfter(RoutedMessage routed) {
        if (isGoingHome(routed)) {
            return List.of();
        }
        List<String> path = new ArrayList<>(BrokerPath.of(routed.message()));
        if (link.peer.isWaybill() && path.contains(link.peer.id())) {
            path.clear();
        }
        path.add(link.local.id());
        return path;
    }

    private boolean isGoingHome(RoutedMessage routed) {
        Destination holder = routed.delivery().consumedFrom();
        return SystemQueues.isOutbox(holder) || link.peer.name().equals(SystemQueues.homeOf(holder));
    }

    /** A remote queue point's messages go to the same point on each broker on the way, and to the queue at the end. */
    private Destination queueOnPeer(RoutedMessage routed) {
        Destination queue = routed.delivery().consumedFrom();
        if (!queue.equals(lastHolder)) {
            lastHolder = queue;
            lastQueueOnPeer = isGoingHome(routed) ? SystemQueues.governing(queue) : queue;
        }
        return Objects.requireNonNull(lastQueueOnPeer);
    }

    void answered(PeerFrame.Response response) {
        PendingForward pending = unanswered.remove(response.requestId());
        if (pending == null) {
            return;
        }
        RemoteError failure = response.failure();
        // A reply whose temporary destination has gone is of no use to anybody.
        if (failure != null && !pending.waiting.get(0).route.destination().isTemporary()) {
            link.fail("it refused a message: " + failure);
            return;
        }
        link.counters.sent++;
        pending.answered = true;
        pending.waiting.forEach(this::confirm);
        pending.waiting.clear();
    }

    private void confirm(Held held) {
        confirmed.computeIfAbsent(held.route, unused -> new ArrayList<>()).add(held.delivery);
    }

    /** One record for each route, however many messages the peer has answered for. */
    void settleConfirmed() {
        confirmed.forEach((route, deliveries) -> {
            route.unanswered -= deliveries.size();
            if (route.isActive()) {
                route.subscriber().forwarded(deliveries);
                if (route.demand.durableName() != null) {
                    holdCreditUntilSafe(route, deliveries.size());
                }
            }
        });
        confirmed.clear();
    }

    /** Then a crash sends no more again than the receiver can recognise. */
    private void holdCreditUntilSafe(BridgeRoute route, int count) {
        route.countUnderway(count);
        route.grant();
        client.answer(safe -> link.soon(() -> {
            route.countUnderway(-count);
            route.grant();
        }));
    }
}
