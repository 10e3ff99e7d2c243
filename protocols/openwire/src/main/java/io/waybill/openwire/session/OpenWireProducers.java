package io.waybill.openwire.session;

import io.waybill.core.engine.api.Confirm;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Reply;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.openwire.codec.Command.OversizedSend;
import io.waybill.openwire.codec.Command.ProducerInfo;
import io.waybill.openwire.codec.Command.Send;
import io.waybill.openwire.codec.Id.ProducerId;
import io.waybill.openwire.codec.Id.SessionId;
import io.waybill.openwire.codec.OpenWireRequest;
import io.waybill.openwire.codec.OutboundCommand.ProducerAck;
import io.waybill.openwire.transport.OpenWireTransport;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A connection's sends. A message says all about itself, so producers are remembered only for windows and advisories. */
final class OpenWireProducers {

    private static final int MAX_WINDOWED_PRODUCERS = 50_000;

    private static final int PRODUCER_ID_BYTES = 192;

    /** What the client adds to a message's properties and body when it charges it to the window. */
    private static final int WINDOW_OVERHEAD_BYTES = 1024;

    private final Session client;
    private final OpenWireTransactions transactions;
    private final OpenWireTransport wire;
    private final OpenWireReplies replies;
    private final @Nullable MigrationImport migration;
    private final Set<ProducerId> windowed = new HashSet<>();
    private final Set<ProducerId> announced = new LinkedHashSet<>();
    private final boolean mayReplay;

    OpenWireProducers(
            Session client,
            OpenWireTransactions transactions,
            OpenWireTransport wire,
            OpenWireReplies replies,
            @Nullable MigrationImport migration,
            boolean mayReplay) {
        this.mayReplay = mayReplay;
        this.migration = migration;
        this.client = client;
        this.transactions = transactions;
        this.wire = wire;
        this.replies = replies;
    }

    void add(ProducerInfo info) throws Refusal {
        Destination destination = info.destination();
        if (destination != null && client.addProducer(info.id().text(), destination)) {
            announced.add(info.id());
        }
        if (info.windowBytes() <= 0 || windowed.contains(info.id())) {
            return;
        }
        if (windowed.size() >= MAX_WINDOWED_PRODUCERS) {
            throw new Refusal(
                    Refusal.Kind.NO_ROOM,
                    "A connection may have at most " + MAX_WINDOWED_PRODUCERS + " producers with a window");
        }
        client.reserve(heapBytes(info.id()));
        windowed.add(info.id());
    }

    private static long heapBytes(ProducerId id) {
        return PRODUCER_ID_BYTES + 2 * Session.heapBytes(id.text());
    }

    void remove(ProducerId id) {
        if (windowed.remove(id)) {
            client.release(heapBytes(id));
        }
        if (announced.remove(id)) {
            client.removeProducer(id.text());
        }
    }

    void removeAll(SessionId session) {
        Stream.concat(windowed.stream(), announced.stream())
                .filter(producer -> producer.session() == session.value())
                .toList()
                .forEach(this::remove);
    }

    void send(OpenWireRequest request, Send send) {
        Reply reply = replies.to(request);
        Confirm confirm = request.responseRequired() ? Confirm.WHEN_SAFE : Confirm.ONLY_IF_REFUSED;
        if (!request.responseRequired() && !windowed.isEmpty() && windowed.contains(send.producer())) {
            reply = alsoFreeingWindow(send, reply);
            confirm = Confirm.WHEN_ACCEPTED;
        }
        try {
            Transaction transaction = transactions.find(send.transaction());
            transactions.replayed.sent(send.transaction(), send.producer().session());
            if (mayReplay && transaction != null && transaction.isPrepared()) {
                client.answer(reply); // The branch has it from before the reconnect.
            } else if (migration == null) {
                client.send(send.message(), transaction, confirm, reply);
            } else {
                migration.send(send.message(), transaction, reply);
            }
        } catch (Refusal refusal) {
            client.refuse(reply, refusal);
        }
    }

    void refuse(OpenWireRequest request, OversizedSend send) throws Refusal {
        String reason = send.reason();
        if (!request.responseRequired()) {
            if (windowed.contains(send.producer())) {
                // The frame is a little larger than what the client charged, and too much does the window no harm.
                wire.send(new ProducerAck(send.producer(), WINDOW_OVERHEAD_BYTES + send.frameBytes()));
            }
            Transaction transaction = transactions.find(send.transaction());
            if (transaction != null) {
                transaction.doom(reason);
            }
        }
        throw new Refusal(Refusal.Kind.NOT_ALLOWED, reason);
    }

    /** The window must get back exactly what the client charged, even for a refused message, or it closes for good. */
    private Reply alsoFreeingWindow(Send send, Reply reply) {
        Message message = send.message();
        var ack = new ProducerAck(
                send.producer(),
                WINDOW_OVERHEAD_BYTES
                        + message.properties().length
                        + message.body().length());
        return refusal -> {
            reply.answer(refusal);
            wire.send(ack);
        };
    }
}
