package io.waybill.stomp.session;

import static io.waybill.stomp.codec.BadFrameException.brief;

import io.waybill.core.engine.api.DeliveryInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.MessageId;
import io.waybill.stomp.codec.StompRequest;
import io.waybill.stomp.codec.StompRequest.AckMode;
import io.waybill.stomp.codec.StompVersion;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The messages that a connection was sent and has not acknowledged. Its subscriptions' prefetches limit them. */
final class UnackedMessages {

    /** {@code name} is what the client calls it in an ACK. */
    record Sent(long serial, String name, StompSubscription subscription, DeliveryInfo presentation) {}

    /** What one ACK or NACK covers. */
    record Taken(StompSubscription subscription, List<Sent> messages) {

        List<DeliveryInfo> presentations() {
            return messages.stream().map(Sent::presentation).toList();
        }
    }

    /** The end of a connection's id is random, and this much keeps an ACK from an earlier connection from matching. */
    private static final int TAG_CHARS = 12;

    private static final Comparator<Sent> AS_SENT = Comparator.comparingLong(Sent::serial);

    private final @Nullable String ackPrefix;

    /** Before 1.2 the name is the message's id, which several subscriptions may have been sent. */
    private final Map<String, List<Sent>> byName = new HashMap<>();

    private final Map<StompSubscription, NavigableSet<Sent>> bySubscription = new HashMap<>();
    private Map<StompSubscription, List<DeliveryInfo>> automatic = new LinkedHashMap<>();
    private long serial;

    UnackedMessages(String connectionId, StompVersion version) {
        ackPrefix =
                version == StompVersion.V1_2 ? connectionId.substring(connectionId.length() - TAG_CHARS) + "-" : null;
    }

    /** Returns the value for the MESSAGE's {@code ack} header, if it needs one. */
    @Nullable
    String add(StompSubscription subscription, DeliveryInfo presentation, MessageId id) {
        if (subscription.request.ackMode() == AckMode.AUTO) {
            automatic.computeIfAbsent(subscription, unused -> new ArrayList<>()).add(presentation);
            return null;
        }
        serial++;
        String ack = ackPrefix == null ? null : ackPrefix + serial;
        var sent = new Sent(serial, ack == null ? id.toString() : ack, subscription, presentation);
        index(sent, bySubscription.computeIfAbsent(subscription, unused -> new TreeSet<>(AS_SENT)));
        return ack;
    }

    /** What settles the {@code ack:auto} messages that were added since the last call, or null if there are none. */
    @Nullable
    Runnable settleOnceWritten() {
        if (automatic.isEmpty()) {
            return null;
        }
        Map<StompSubscription, List<DeliveryInfo>> written = automatic;
        automatic = new LinkedHashMap<>();
        return () -> written.forEach((subscription, messages) -> subscription.settle(messages, null));
    }

    /** A NACK covers one message in either mode, as in ActiveMQ Classic. */
    Taken take(StompRequest.Acknowledge ack) throws Refusal {
        for (Sent named : byName.getOrDefault(ack.message(), List.of())) {
            StompRequest.Subscribe request = named.subscription.request;
            NavigableSet<Sent> held = bySubscription.get(named.subscription);
            if (held != null
                    && (ack.subscription() == null || ack.subscription().equals(request.id()))) {
                boolean cumulative = request.ackMode() == AckMode.CLIENT && !ack.negative();
                List<Sent> covered = cumulative ? List.copyOf(held.headSet(named, true)) : List.of(named);
                covered.forEach(held::remove);
                covered.forEach(this::unindex);
                return new Taken(named.subscription, covered);
            }
        }
        throw StompReplies.refusal("Unexpected " + (ack.negative() ? "NACK" : "ACK") + " received for message-id ["
                + brief(ack.message()) + "]: no message of that name awaits one on this connection");
    }

    /** Their transaction was aborted, so the client may acknowledge them again. */
    void putBack(Taken taken) {
        NavigableSet<Sent> held = bySubscription.get(taken.subscription);
        if (held != null) {
            taken.messages.forEach(sent -> index(sent, held));
        }
    }

    void forget(StompSubscription subscription) {
        NavigableSet<Sent> held = bySubscription.remove(subscription);
        if (held != null) {
            held.forEach(this::unindex);
        }
    }

    void forget(StompSubscription subscription, DeliveryInfo presentation) {
        NavigableSet<Sent> held = bySubscription.get(subscription);
        if (held != null) {
            held.stream()
                    .filter(sent -> sent.presentation.equals(presentation))
                    .findFirst()
                    .ifPresent(sent -> {
                        held.remove(sent);
                        unindex(sent);
                    });
        }
    }

    private void index(Sent sent, NavigableSet<Sent> held) {
        held.add(sent);
        byName.computeIfAbsent(sent.name, unused -> new ArrayList<>(1)).add(sent);
    }

    private void unindex(Sent sent) {
        byName.computeIfPresent(sent.name, (name, sameName) -> {
            sameName.remove(sent);
            return sameName.isEmpty() ? null : sameName;
        });
    }
}
