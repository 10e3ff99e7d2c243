package io.waybill.amqp.codec;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.util.ReferenceCountUtil;
import io.waybill.amqp.codec.AmqpRequest.Content;
import io.waybill.amqpmessage.AmqpMessageReader;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.transport.FrameAccumulator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.impl.ProtonByteArrayBufferAllocator;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.codec.DecoderState;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.messaging.Terminus;
import org.apache.qpid.protonj2.types.transactions.Coordinator;
import org.apache.qpid.protonj2.types.transactions.Declare;
import org.apache.qpid.protonj2.types.transactions.Discharge;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.LinkError;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.jspecify.annotations.Nullable;

/** Puts a connection's transfers together into deliveries, and reads what those hold. */
final class IncomingTransfers {

    /** A delivery that has all come. {@link #read} frees it, and may run on any thread. */
    record Whole(int size, Supplier<AmqpRequest> read) {}

    /** All that is kept of a delivery's transfers. No budget counts it, so it refers to nothing that a client can make large. */
    private record Head(
            long deliveryId,
            long format,
            boolean settled,
            @Nullable Binary transactionId) {}

    /** The standard's limit. */
    private static final int MAX_TRANSACTION_ID_BYTES = 32;

    private static final class Sender {
        final @Nullable Destination target;

        /** Null if it sends to the coordinator of transactions. */
        final @Nullable AmqpMessageReader messages;

        /** Of the delivery that is under way. */
        @Nullable
        Head head;

        @Nullable
        ByteBuf gathered;

        int frames;
        boolean tooLarge;

        Sender(@Nullable Destination target, @Nullable AmqpMessageReader messages) {
            this.target = target;
            this.messages = messages;
        }
    }

    private final int maxMessageBytes;
    private final Map<Integer, Map<Long, Sender>> byChannel = new HashMap<>();
    private int gatheredBytes;

    IncomingTransfers(int maxMessageBytes) {
        this.maxMessageBytes = maxMessageBytes;
    }

    void attached(int channel, Attach attach, @Nullable Destination target) {
        detached(channel, attach.getHandle());
        if (attach.getRole() == Role.SENDER) {
            byChannel
                    .computeIfAbsent(channel, unused -> new HashMap<>())
                    .put(
                            attach.getHandle(),
                            new Sender(
                                    target,
                                    attach.<Terminus>getTarget() instanceof Coordinator
                                            ? null
                                            : new AmqpMessageReader(attach.getName())));
        }
    }

    void detached(int channel, long handle) {
        Map<Long, Sender> senders = byChannel.get(channel);
        Sender sender = senders == null ? null : senders.remove(handle);
        if (sender != null) {
            dropGathered(sender);
        }
    }

    void ended(int channel) {
        Map<Long, Sender> senders = byChannel.remove(channel);
        if (senders != null) {
            senders.values().forEach(this::dropGathered);
        }
    }

    void discard() {
        List.copyOf(byChannel.keySet()).forEach(this::ended);
    }

    /** Of all the deliveries that are under way. */
    int gatheredBytes() {
        return gatheredBytes;
    }

    /** Returns null until the delivery is whole. */
    @Nullable
    Whole add(int channel, Transfer transfer, ByteBuf payload) {
        Sender sender = byChannel.getOrDefault(channel, Map.of()).get(transfer.getHandle());
        if (sender == null) {
            throw ProtocolError.unattached(transfer.getHandle());
        }
        Head head = merge(sender, transfer);
        int length = payload.readableBytes();
        boolean last = !transfer.getMore() || transfer.getAborted();
        boolean single = last && sender.frames == 1;
        // Several at once share the limit, since the budget for large frames takes them for one.
        sender.tooLarge |= length > maxMessageBytes - (single ? 0 : gatheredBytes);
        if (sender.tooLarge || transfer.getAborted()) {
            dropGathered(sender);
        } else if (!single) {
            ByteBuf before = sender.gathered == null ? payload.alloc().buffer() : sender.gathered;
            sender.gathered = FrameAccumulator.append(before, payload, length, maxMessageBytes);
            gatheredBytes += length;
        }
        if (!last) {
            return null;
        }
        int frames = sender.frames;
        boolean tooLarge = sender.tooLarge;
        ByteBuf gathered = takeGathered(sender);
        byte[] own = gathered == null && !tooLarge ? ByteBufUtil.getBytes(payload) : Message.NO_BYTES;
        sender.head = null;
        sender.frames = 0;
        sender.tooLarge = false;
        return new Whole(gathered == null ? length : gathered.readableBytes(), () -> {
            Content content;
            if (transfer.getAborted()) {
                content = new AmqpRequest.Aborted();
            } else if (tooLarge) {
                content = unusable(
                        LinkError.MESSAGE_SIZE_EXCEEDED,
                        "This broker takes at most " + maxMessageBytes
                                + " bytes in a message, or in those that a connection sends at once");
            } else {
                content = read(sender, head, gathered == null ? own : toHeap(gathered));
            }
            return new AmqpRequest.Transferred(
                    channel,
                    transfer.getHandle(),
                    (int) head.deliveryId(),
                    frames,
                    head.settled(),
                    head.transactionId(),
                    content);
        });
    }

    private static Head merge(Sender sender, Transfer next) {
        Head before = sender.head;
        if (before == null
                ? !next.hasDeliveryId()
                : next.hasDeliveryId() && next.getDeliveryId() != before.deliveryId()) {
            throw new ProtocolError(
                    AmqpError.INVALID_FIELD, "A transfer does not have the id of its link's current delivery");
        }
        Binary transactionId = next.getState() instanceof TransactionalState state ? transactionId(state) : null;
        Head head = before == null
                ? new Head(next.getDeliveryId(), next.getMessageFormat(), next.getSettled(), transactionId)
                : new Head(
                        before.deliveryId(),
                        before.format(),
                        before.settled() || next.getSettled(),
                        transactionId != null ? transactionId : before.transactionId());
        sender.head = head;
        sender.frames++;
        return head;
    }

    /** A copy, since what ProtonJ2 decodes may refer to its whole frame. */
    private static Binary transactionId(TransactionalState state) {
        Binary id = state.getTxnId();
        if (id == null || id.getLength() > MAX_TRANSACTION_ID_BYTES) {
            throw new ProtocolError(
                    AmqpError.INVALID_FIELD,
                    "A transfer's transaction needs an id of at most " + MAX_TRANSACTION_ID_BYTES + " bytes");
        }
        return new Binary(id.asByteArray());
    }

    private static byte[] toHeap(ByteBuf gathered) {
        try {
            return ByteBufUtil.getBytes(gathered);
        } finally {
            gathered.release();
        }
    }

    private static Content read(Sender sender, Head head, byte[] bytes) {
        if (head.format() != 0) {
            return unusable(AmqpError.NOT_IMPLEMENTED, "The message format " + head.format() + " is not supported");
        }
        if (sender.messages == null) {
            return readCommand(bytes);
        }
        try {
            return new AmqpRequest.Publication(sender.messages.read(bytes, sender.target, System.currentTimeMillis()));
        } catch (Refusal refusal) {
            return new AmqpRequest.Unusable(AmqpErrors.of(refusal));
        }
    }

    private static Content readCommand(byte[] bytes) {
        ProtonBuffer sections = ProtonByteArrayBufferAllocator.wrapped(bytes);
        DecoderState state = CodecFactory.getDecoder().newDecoderState();
        while (sections.isReadable()) {
            Object command =
                    AmqpDecoder.readObject(sections, state) instanceof AmqpValue<?> body ? body.getValue() : null;
            if (command instanceof Declare declare && declare.getGlobalId() == null) {
                return new AmqpRequest.Declaration();
            }
            if (command instanceof Discharge discharge && discharge.getTxnId() != null) {
                return new AmqpRequest.Conclusion(discharge.getTxnId(), discharge.getFail());
            }
        }
        return unusable(AmqpError.NOT_IMPLEMENTED, "The coordinator only declares and discharges local transactions");
    }

    private static Content unusable(Symbol condition, String description) {
        return new AmqpRequest.Unusable(new ErrorCondition(condition, description));
    }

    private @Nullable ByteBuf takeGathered(Sender sender) {
        ByteBuf gathered = sender.gathered;
        sender.gathered = null;
        gatheredBytes -= gathered == null ? 0 : gathered.readableBytes();
        return gathered;
    }

    private void dropGathered(Sender sender) {
        ReferenceCountUtil.release(takeGathered(sender));
    }
}
