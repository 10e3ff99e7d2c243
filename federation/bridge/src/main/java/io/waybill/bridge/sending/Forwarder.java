package io.waybill.bridge.sending;

import io.waybill.bridge.link.PeerLink;
import io.waybill.core.engine.Client;
import io.waybill.core.engine.Delivery;
import io.waybill.core.engine.Loan;
import io.waybill.core.engine.SystemQueues;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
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
import org.jspecify.annotations.Nullable;

/**
 * Sends what the routes are given, a batch at a time and without waiting. A loan leaves once it is on disk. Any other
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
    private static final class Crossing {
        final List<Held> waiting = new ArrayList<>(1);
        boolean answered;
    }

    private final PeerLink link;
    private final Client client;
    private final TopicFilter topics;
    private final @Nullable TransferSender lender;
    private final @Nullable String producer;
    private final Map<Integer, Crossing> unanswered = new HashMap<>();
    private final Map<TopicMessage, Crossing> recent = new LinkedHashMap<>();
    private final Map<BridgeRoute, List<Delivery>> confirmed = new LinkedHashMap<>();
    private List<RoutedMessage> parcels = new ArrayList<>();
    private long windowBytes;
    private boolean shipDue;
    private int lastRequestId;

    Forwarder(PeerLink link, Client client, TopicFilter topics, @Nullable TransferSender lender) {
        this.link = link;
        this.client = client;
        this.topics = topics;
        this.lender = lender;
        producer = link.peer.isWaybill() ? null : link.connectionId + ":1:1";
    }

    void add(RoutedMessage parcel) {
        parcels.add(parcel);
    }

    void shipSoon(long messageBytes) {
        windowBytes += messageBytes;
        if (!shipDue && (windowBytes > 0 || !parcels.isEmpty())) {
            shipDue = true;
            link.soon(this::ship);
        }
    }

    void ship() {
        List<RoutedMessage> batch = parcels;
        long bytes = windowBytes;
        parcels = new ArrayList<>();
        windowBytes = 0;
        shipDue = false;
        List<RoutedMessage> toLend = new ArrayList<>();
        for (RoutedMessage parcel : batch) {
            if (parcel.route().isActive() && fits(parcel)) {
                if (lender != null && parcel.route().isForAQueue()) {
                    toLend.add(parcel);
                } else {
                    sendUnlessNeedless(parcel);
                }
            }
        }
        settleConfirmed();
        Runnable written = bytes == 0 ? null : () -> client.flushed(bytes);
        if (lender == null || toLend.isEmpty()) {
            link.flush(written);
            return;
        }
        List<Loan> loans = lender.lend(toLend);
        if (loans.size() != toLend.size()) {
            // The engine has ended this client. The next link's inquiry gives back whatever was lent.
            link.fail("this broker took its messages back");
            return;
        }
        client.answer(safe -> {
            for (int i = 0; i < loans.size(); i++) {
                link.send(frame(toLend.get(i), 0, loans.get(i).number()));
            }
            link.flush(written);
        });
    }

    /** A frame that is too large would break this link and each one after it. */
    private boolean fits(RoutedMessage parcel) {
        long limit = link.peer.maxFrameBytes();
        if (parcel.message().size() <= limit - FRAME_OVERHEAD_BYTES) {
            return true;
        }
        String cause = "The broker " + link.peer.name() + " takes no frame of more than " + limit + " bytes";
        parcel.route().subscriber().reject(List.of(parcel.delivery()), Reason.REJECTED, cause);
        return false;
    }

    private void sendUnlessNeedless(RoutedMessage parcel) {
        BridgeRoute route = parcel.route();
        Message message = parcel.message();
        boolean topic = route.destination().isTopic();
        if (topic && !topics.passes(route, message)) {
            route.subscriber().acknowledge(List.of(parcel.delivery()), null);
            return;
        }
        var crossing = new Crossing();
        Crossing earlier = topic && topics.mayRepeat() ? remember(message, crossing) : null;
        var held = new Held(route, parcel.delivery());
        route.unanswered++;
        if (earlier == null) {
            crossing.waiting.add(held);
            unanswered.put(++lastRequestId, crossing);
            link.send(frame(parcel, lastRequestId, 0));
        } else if (earlier.answered) {
            confirm(held);
        } else {
            earlier.waiting.add(held);
        }
    }

    private @Nullable Crossing remember(Message message, Crossing crossing) {
        if (recent.size() > MAX_RECENT_TOPIC_MESSAGES) {
            recent.remove(recent.keySet().iterator().next());
        }
        return recent.putIfAbsent(new TopicMessage(message.destination(), message.id()), crossing);
    }

    private Forward frame(RoutedMessage parcel, int requestId, long loan) {
        Message message = parcel.message();
        Destination to = parcel.route().destination().isTopic() ? message.destination() : queueOnPeer(parcel);
        if (!to.equals(message.destination())) {
            message = message.amended(message.id(), to, message.expiresAtMs(), message.properties());
        }
        return new Forward(
                requestId,
                loan == 0,
                BrokerPath.with(
                        message, pathAfter(parcel), producer, parcel.delivery().originalDestination()),
                parcel.delivery().redeliveries(),
                link.peer.isWaybill()
                        ? new PeerFrame.TransferInfo(loan, parcel.route().want.unasked())
                        : null);
    }

    /**
     * A message starts afresh at its home, so that any consumer in the network can have it. So does one that is replayed
     * to a Waybill broker: it goes as a loan, which cannot circle.
     */
    private List<String> pathAfter(RoutedMessage parcel) {
        if (isGoingHome(parcel)) {
            return List.of();
        }
        List<String> path = new ArrayList<>(BrokerPath.of(parcel.message()));
        if (link.peer.isWaybill() && path.contains(link.peer.id())) {
            path.clear();
        }
        path.add(link.host.id());
        return path;
    }

    private boolean isGoingHome(RoutedMessage parcel) {
        return link.peer.name().equals(SystemQueues.homeOf(parcel.delivery().consumedFrom()));
    }

    /** A remote queue point's messages go to the same point on each broker on the way, and to the queue at the end. */
    private Destination queueOnPeer(RoutedMessage parcel) {
        Destination queue = parcel.delivery().consumedFrom();
        return isGoingHome(parcel) ? SystemQueues.governing(queue) : queue;
    }

    void answered(PeerFrame.Response response) {
        Crossing crossing = unanswered.remove(response.requestId());
        if (crossing == null) {
            return;
        }
        RemoteError failure = response.failure();
        // A reply whose temporary destination has gone is of no use to anybody.
        if (failure != null && !crossing.waiting.get(0).route.destination().isTemporary()) {
            link.fail("it refused a message: " + failure);
            return;
        }
        link.tally.sent++;
        crossing.answered = true;
        crossing.waiting.forEach(this::confirm);
        crossing.waiting.clear();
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
                if (route.want.durableName() != null) {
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
