package io.waybill.bridge.receiving;

import io.waybill.body.MessageFormats;
import io.waybill.bridge.link.PeerLink;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.feature.transfer.InboundTransfer;
import io.waybill.core.engine.routing.WideSend;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.record.Arrival;
import io.waybill.openwire.codec.BrokerPath;
import io.waybill.openwire.codec.PeerFrame;
import io.waybill.openwire.codec.PeerFrame.Forward;
import io.waybill.openwire.codec.RemoteError;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Stores the peer's messages, and confirms them a batch at a time. A refusal would end Classic's bridge and break a
 * group's order, so a message that the broker cannot take yet waits with those behind it, and holds up only
 * its own destination.
 */
final class InboundMessages {
    /** With this much waiting, the link is no longer read. */
    private static final long MAX_WAITING_BYTES = 32 << 20;

    private static final long RETRY_MS = 100;

    /** How long the link stays unread for messages that have another home, before it is broken to return them. */
    private static final long MAX_MISSENT_PAUSE_MS = 2000;

    private static final int MAX_STORED_PER_RETRY = 1024;
    private static final int MAX_REMEMBERED_QUEUES = 10_000;

    private final PeerLink link;
    private final Session client;
    private final Map<Destination, ArrayDeque<Forward>> waiting = new LinkedHashMap<>();
    private final Map<Destination, Boolean> withoutReplay = new HashMap<>();
    private List<PeerFrame> responses = new ArrayList<>();
    private final List<Long> stored = new ArrayList<>();
    private final List<Long> done = new ArrayList<>();
    /** No more than there are inbound transfers. */
    private final Set<Long> atHome = new HashSet<>();

    private long waitingBytes;
    private boolean logKeepsUp = true;
    private boolean retryDue;
    private boolean metMissent;
    private long missentPauseMs;
    private @Nullable String trouble;

    InboundMessages(PeerLink link, Session client) {
        this.link = link;
        this.client = client;
    }

    void take(Forward forward) {
        WideSend wide = waiting.isEmpty()
                ? link.local
                        .engine()
                        .transfers()
                        .prepare(client, storable(forward), arrival(forward, transferNumber(forward)))
                : null;
        if (wide == null) {
            take(forward, null);
            return;
        }
        Runnable release = link.incoming.hold();
        wide.start(() -> link.soon(() -> {
            take(forward, wide);
            release.run();
        }));
    }

    private void take(Forward forward, @Nullable WideSend prepared) {
        Destination destination = forward.message().destination();
        if ((waiting.isEmpty() || !waiting.containsKey(destination)) && store(forward, prepared)) {
            return;
        }
        waiting.computeIfAbsent(destination, unused -> new ArrayDeque<>()).addLast(forward);
        waitingBytes += forward.message().size();
        regulate();
    }

    /** In a cluster that is being upgraded, a refusal would hold up the queue until the last node is done. */
    private Message storable(Forward forward) {
        return link.local.engine().transfers().canStoreFormatOf(forward.message())
                ? forward.message()
                : MessageFormats.inFirstFormat(forward.message());
    }

    /** Returns false if it has to wait. */
    private boolean store(Forward forward, @Nullable WideSend prepared) {
        Message message = storable(forward);
        long transferNumber = transferNumber(forward);
        try {
            if (!link.local.engine().homes().isUnusedWith(link.peer.name()) && isComingHome(message)) {
                checkAccepts(message);
            }
            link.counters.duplicates += link.local
                            .engine()
                            .transfers()
                            .receive(client, message, arrival(forward, transferNumber), prepared)
                    ? 0
                    : 1;
        } catch (Refusal refusal) {
            return refuse(forward, refusal);
        }
        link.counters.received++;
        if (transferNumber != 0) {
            noteStored(forward, transferNumber);
        } else if (forward.responseRequired()) {
            responses.add(new PeerFrame.Response(forward.requestId(), null));
        }
        return true;
    }

    private void noteStored(Forward forward, long number) {
        stored.add(number);
        if (isComingHome(forward.message())) {
            atHome.add(number);
            return;
        }
        InboundTransfer transfer =
                link.local.engine().transfers().of(link.transfersId()).inbound(number);
        if (transfer == null
                || !transfer.isHeld()
                || keepsForGood(forward.message().destination())) {
            done.add(number);
        }
    }

    /** Returns whether its message came to its home, so that its sender ends it as soon as it is stored. */
    boolean forgetIfAtHome(long number) {
        return atHome.remove(number);
    }

    private void checkAccepts(Message message) throws Refusal {
        try {
            link.local.engine().homes().checkAccepts(message, link.peer.name(), link.peer.knowsSharedHomes());
        } catch (Refusal missent) {
            metMissent = true;
            throw missent;
        }
    }

    /** Any other message has been on the broker that sends it, and its path says so. */
    private boolean isComingHome(Message message) {
        return link.peer.isWaybill() && BrokerPath.of(message).isEmpty();
    }

    /** Whether replay is off for the queue. */
    boolean keepsForGood(Destination queue) {
        if (withoutReplay.size() > MAX_REMEMBERED_QUEUES) {
            withoutReplay.clear();
        }
        return withoutReplay.computeIfAbsent(
                queue,
                unused -> link.local.policies().of(queue).route().replayDelayMs() == DestinationPolicy.UNLIMITED);
    }

    private Arrival arrival(Forward forward, long transferNumber) {
        Message message = forward.message();
        PeerFrame.TransferInfo transfer = forward.transfer();
        // What Waybill sends for a subscriber has fed the virtual topic's queues over there, which are bridged too.
        boolean fansOut = message.destination().isTopic() && (transfer == null || transfer.fansOut());
        return transferNumber != 0
                ? new Arrival(link.peer.name(), forward.deliveries(), false, null, link.transfersId(), transferNumber)
                : new Arrival(link.peer.name(), forward.deliveries(), fansOut, seenAs(message), null, 0);
    }

    /**
     * What makes a message a duplicate. One id may rightly come for several destinations, and a queue's message may
     * rightly come again after a replay, which has made its path longer. Each user of the other broker has its own ids.
     */
    private static MessageId seenAs(Message message) {
        Destination destination = message.destination();
        int hops = destination.isTopic() ? 0 : BrokerPath.of(message).size();
        String user = message.userId();
        String sender = user == null ? "" : user.length() + ":" + user + " ";
        return new MessageId(
                sender + hops + " " + destination + " " + message.id().producer(),
                message.id().sequence());
    }

    /** Returns whether that is the end of the message. */
    private boolean refuse(Forward forward, Refusal refusal) {
        boolean nowhereToGo = forward.message().destination().isTemporary()
                && refusal.kind() == Refusal.Kind.INVALID_DESTINATION
                && transferNumber(forward) == 0;
        boolean denied = !link.peer.isWaybill() && refusal.kind() == Refusal.Kind.DENIED;
        String reason = String.valueOf(refusal.getMessage());
        if (!nowhereToGo) {
            report(reason);
        }
        if ((nowhereToGo || denied) && forward.responseRequired()) {
            RemoteError failure = denied ? RemoteError.denial(reason) : null;
            responses.add(new PeerFrame.Response(forward.requestId(), failure));
        }
        return nowhereToGo || denied;
    }

    private void report(@Nullable String reason) {
        if (reason != null) {
            link.counters.failed("is not taking messages from " + link.peer.name() + ": " + reason);
        }
        if (link.peer.isWaybill() && !Objects.equals(reason, trouble)) {
            link.send(new PeerFrame.Trouble(reason));
        }
        trouble = reason;
    }

    /** Tells the peer of all that has been stored since the last call, once it is on disk. */
    void confirm() {
        if (!stored.isEmpty()) {
            responses.add(new PeerFrame.Progress(drain(stored), drain(done)));
        }
        if (!responses.isEmpty()) {
            List<PeerFrame> batch = responses;
            responses = new ArrayList<>();
            client.answer(safe -> batch.forEach(link::send));
        }
    }

    private void retry() {
        int left = MAX_STORED_PER_RETRY;
        metMissent = false;
        for (ArrayDeque<Forward> queue : waiting.values()) {
            for (; left > 0 && !queue.isEmpty() && store(queue.getFirst(), null); left--) {
                waitingBytes -= queue.removeFirst().message().size();
            }
        }
        retryDue = left == 0;
        if (retryDue) {
            link.after(1, this::retry);
        }
        waiting.values().removeIf(ArrayDeque::isEmpty);
        confirm();
        regulate();
        // Only an inquiry takes such messages away, and none can arrive while the link is not read.
        missentPauseMs = metMissent && waitingBytes > MAX_WAITING_BYTES ? missentPauseMs + RETRY_MS : 0;
        if (missentPauseMs > MAX_MISSENT_PAUSE_MS) {
            link.fail("too many of its messages have another home: " + trouble);
        }
    }

    /** Drops every transfer that is waiting, and returns their numbers. Each is behind all that was stored of its queue. */
    List<Long> abandonTransfers() {
        List<Long> abandoned = new ArrayList<>();
        for (ArrayDeque<Forward> queue : waiting.values()) {
            while (!queue.isEmpty() && transferNumber(queue.getFirst()) != 0) {
                Forward forward = queue.removeFirst();
                waitingBytes -= forward.message().size();
                abandoned.add(transferNumber(forward));
            }
        }
        waiting.values().removeIf(ArrayDeque::isEmpty);
        regulate();
        return abandoned;
    }

    void logKeepsUp(boolean keepsUp) {
        logKeepsUp = keepsUp;
        regulate();
    }

    private void regulate() {
        link.incoming.pauseReading(!logKeepsUp || waitingBytes > MAX_WAITING_BYTES);
        if (waiting.isEmpty()) {
            report(null);
        } else if (!retryDue) {
            retryDue = true;
            link.after(RETRY_MS, this::retry);
        }
    }

    private long transferNumber(Forward forward) {
        PeerFrame.TransferInfo transfer = forward.transfer();
        return transfer == null || !link.peer.isWaybill() ? 0 : transfer.number();
    }

    static long[] drain(List<Long> numbers) {
        long[] array = numbers.stream().mapToLong(Long::longValue).toArray();
        numbers.clear();
        return array;
    }
}
