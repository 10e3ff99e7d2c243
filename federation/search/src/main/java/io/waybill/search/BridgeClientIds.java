package io.waybill.search;

import io.waybill.bridge.link.PeerLink;
import io.waybill.trace.api.FoundMessage;
import io.waybill.trace.api.TraceEvent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** To its own broker's trace a bridge is one more client. Given the brokers' names, its client id says where it leads. */
record BridgeClientIds(List<String> brokers) {

    /** Takes the entries of one message id. */
    Stream<FoundMessage> interpret(List<FoundMessage> entries) {
        return entries.stream()
                .filter(entry -> !isNeedless(entry)
                        || entries.stream()
                                .noneMatch(other -> other.broker().equals(entry.broker()) && !isNeedless(other)))
                .map(entry -> isNeedless(entry) ? notForwarded(entry) : withPeers(entry));
    }

    /** A bridge acknowledges, as a consumer would, the copy of a topic message that it has no cause to forward. */
    private boolean isNeedless(FoundMessage entry) {
        return entry.state().equals("consumed") && bridgedTo(Objects.toString(entry.subscription(), ""), entry) != null;
    }

    private FoundMessage notForwarded(FoundMessage entry) {
        return new FoundMessage(
                entry.id(),
                entry.destination(),
                entry.subscription(),
                entry.broker(),
                entry.correlationId(),
                entry.group(),
                "gone",
                "no-subscriber",
                "Had no subscriber here, and was not forwarded to "
                        + bridgedTo(Objects.toString(entry.subscription(), ""), entry)
                        + ", because it had been there, had made as many hops as the bridge allows, or was not wanted there.",
                entry.events().stream().limit(1).toList());
    }

    private @Nullable String bridgedTo(String clientId, FoundMessage entry) {
        return peerIn(clientId, peer -> PeerLink.senderClientId("", peer, entry.broker()));
    }

    private @Nullable String peerIn(String clientId, UnaryOperator<String> form) {
        return brokers.stream()
                .filter(peer -> clientId.contains(form.apply(peer)))
                .max(Comparator.comparingInt(String::length))
                .orElse(null);
    }

    /** Some hops are recorded only under the bridge's client id, which holds the other broker's name. */
    private FoundMessage withPeers(FoundMessage entry) {
        List<TraceEvent> events = new ArrayList<>(entry.events());
        for (int i = 0; i < events.size(); i++) {
            TraceEvent event = events.get(i);
            boolean forwarded = event.event().equals(TraceEvent.FORWARDED);
            if (event.peer() == null && (forwarded || i == 0)) {
                events.set(
                        i,
                        event.withPeer(
                                forwarded
                                        ? bridgedTo(event.by(), entry)
                                        : peerIn(event.by(), peer -> PeerLink.receiverClientId("", peer))));
            }
        }
        return TimelineMerger.with(entry, entry.explanation(), events);
    }
}
