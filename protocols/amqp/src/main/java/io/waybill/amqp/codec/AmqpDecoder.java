package io.waybill.amqp.codec;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.waybill.core.message.Destination;
import io.waybill.transport.FrameAccumulator;
import io.waybill.transport.LoginFrames;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.impl.ProtonByteArrayBufferAllocator;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.codec.DecoderState;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.Performative;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.jspecify.annotations.Nullable;

/** Reads one connection, from its first protocol header on. */
public final class AmqpDecoder {

    /** Where what is read goes. */
    public interface Sink {

        void accept(AmqpRequest request, int wireBytes);

        /** The decoder must not be used until that is done. */
        void acceptSlowly(Supplier<AmqpRequest> decoding, int wireBytes);

        /** For what is said before the login. */
        void reply(AmqpFrame frame);
    }

    /** A transfer's descriptor, and the code of a list whose size follows in one byte. */
    private static final int SHORT_TRANSFER = 0x005314C0;

    private enum Stage {
        FIRST_HEADER,
        SASL,
        SECOND_HEADER,
        FRAMES,
        BROKEN
    }

    private final Sink sink;
    private final AmqpFraming framing;
    private final SaslExchange sasl;
    private final Termini termini;
    private final IncomingTransfers transfers;
    private final DecoderState state = CodecFactory.getDecoder().newDecoderState();
    private Stage stage = Stage.FIRST_HEADER;

    /** Most clients accept messages one by one. Those of one read go to the engine as a range. */
    private @Nullable Disposition accepted;

    private int acceptedChannel;

    /**
     * @param uniqueId starts the names that the broker makes up for this connection
     * @param withCertificate whether the client can log in with a certificate that it has shown
     */
    public AmqpDecoder(String uniqueId, AmqpLimits limits, boolean withCertificate, Sink sink) {
        this.sink = sink;
        framing = new AmqpFraming(limits.maxFrameBytes());
        sasl = new SaslExchange(withCertificate);
        termini = new Termini(uniqueId);
        transfers = new IncomingTransfers(limits.maxMessageBytes());
    }

    /** Consumes the input, but stops after {@link Sink#acceptSlowly}. */
    public void feed(ByteBuf input) {
        try {
            boolean goesOn = true;
            while (goesOn && input.isReadable()) {
                goesOn = readNext(input);
            }
            passOnAccepted();
        } catch (ProtocolError e) {
            stage = Stage.BROKEN;
            discard();
            accept(new AmqpRequest.Violation(e.error()), 0);
        }
    }

    /** It does not fall while a large message is under way, which its budget would take for that message's end. */
    public int partialBytes() {
        return Math.max(framing.partialBytes(), transfers.gatheredBytes());
    }

    public void discard() {
        framing.discard();
        transfers.discard();
    }

    private boolean readNext(ByteBuf input) {
        if (stage == Stage.BROKEN) {
            input.skipBytes(input.readableBytes());
            return false;
        }
        boolean header = stage == Stage.FIRST_HEADER || stage == Stage.SECOND_HEADER;
        ByteBuf next = header ? framing.nextHeader(input) : framing.nextFrame(input);
        if (next == null) {
            return false;
        }
        try {
            if (header) {
                readHeader(next.getLong(0));
            }
            return header || readFrame(next);
        } finally {
            framing.discard();
        }
    }

    private void readHeader(long header) {
        boolean first = stage == Stage.FIRST_HEADER;
        if (header == AmqpFraming.AMQP_HEADER) {
            stage = Stage.FRAMES;
            if (first) {
                accept(new AmqpRequest.LogIn(new LoginFrames.Login(null, null), false), 0);
            }
            accept(new AmqpRequest.Start(), AmqpFraming.HEADER_BYTES);
            return;
        }
        if (first) {
            // Also to a client of another protocol or version, which so learns what is spoken here.
            sink.reply(AmqpFrame.Signal.SASL_HEADER);
        }
        if (!first || header != AmqpFraming.SASL_HEADER) {
            throw ProtocolError.framing("Its protocol header (%016x) is not that of AMQP 1.0".formatted(header));
        }
        stage = Stage.SASL;
        sink.reply(sasl.offer());
    }

    /** Returns whether more may be read. */
    private boolean readFrame(ByteBuf frame) {
        int size = frame.readableBytes();
        int start = frame.getUnsignedByte(4) * Integer.BYTES;
        int type = frame.getUnsignedByte(5);
        int channel = frame.getUnsignedShort(6);
        if (start < AmqpFraming.HEADER_BYTES || start > size) {
            throw ProtocolError.framing("A frame of " + size + " bytes has its body at " + start);
        }
        if (start == size) {
            return true;
        }
        if (type != (stage == Stage.SASL ? AmqpFraming.SASL_FRAME : AmqpFraming.AMQP_FRAME)) {
            throw ProtocolError.framing("A frame of the type " + type + " is out of place");
        }
        ProtonBuffer body = copyOfPerformative(frame.skipBytes(start));
        if (stage == Stage.SASL) {
            readSasl(body);
            return true;
        }
        Object performative = readObject(body, state);
        if (!(performative instanceof Transfer transfer)) {
            perform(channel, performative, size);
            return true;
        }
        IncomingTransfers.Whole whole = transfers.add(channel, transfer, frame.skipBytes(body.getReadOffset()));
        if (whole != null && whole.size() >= FrameAccumulator.SLOW_BYTES) {
            passOnAccepted();
            sink.acceptSlowly(whole.read(), whole.size());
            return false;
        }
        if (whole != null) {
            accept(whole.read().get(), whole.size());
        }
        return true;
    }

    /** What ProtonJ2 decodes must not refer to the socket's memory. A transfer's payload is left out, if its end is plain to see. */
    private static ProtonBuffer copyOfPerformative(ByteBuf body) {
        int at = body.readerIndex();
        int length = body.readableBytes();
        if (length > Integer.BYTES && body.getInt(at) == SHORT_TRANSFER) {
            length = Math.min(length, Integer.BYTES + 1 + body.getUnsignedByte(at + Integer.BYTES));
        }
        return ProtonByteArrayBufferAllocator.wrapped(ByteBufUtil.getBytes(body, at, length));
    }

    private void readSasl(ProtonBuffer body) {
        Object frame = readObject(body, CodecFactory.getSaslDecoder().newDecoderState());
        LoginFrames.Login login = sasl.receive(frame, sink::reply);
        if (login != null) {
            stage = Stage.SECOND_HEADER;
            accept(new AmqpRequest.LogIn(login, true), body.getWriteOffset());
        }
    }

    /** Bad input makes ProtonJ2 throw exceptions of many kinds. */
    static Object readObject(ProtonBuffer from, DecoderState state) {
        try {
            return Objects.requireNonNull(state.getDecoder().readObject(from, state), "it is null");
        } catch (RuntimeException e) {
            throw new ProtocolError(AmqpError.DECODE_ERROR, "A frame cannot be decoded: " + e.getMessage());
        }
    }

    private void perform(int channel, Object decoded, int wireBytes) {
        if (!(decoded instanceof Performative performative)) {
            throw new ProtocolError(AmqpError.DECODE_ERROR, "A frame does not start with a performative");
        }
        if (performative instanceof Attach attach) {
            Destination node = termini.node(attach);
            transfers.attached(channel, attach, node);
            accept(new AmqpRequest.NewLink(channel, attach, node), wireBytes);
            return;
        }
        if (performative instanceof Disposition disposition && acceptsAndSettles(disposition)) {
            addAccepted(channel, disposition);
            return;
        }
        if (performative instanceof Detach detach) {
            transfers.detached(channel, detach.getHandle());
        } else if (performative instanceof End) {
            transfers.ended(channel);
        }
        accept(new AmqpRequest.Performed(channel, performative), wireBytes);
    }

    private static boolean acceptsAndSettles(Disposition disposition) {
        Object outcome = disposition.getState() instanceof TransactionalState state
                ? state.getOutcome()
                : disposition.getState();
        return disposition.getRole() == Role.RECEIVER && disposition.getSettled() && outcome instanceof Accepted;
    }

    private void addAccepted(int channel, Disposition next) {
        long last = next.hasLast() ? next.getLast() : next.getFirst();
        if (accepted != null
                && channel == acceptedChannel
                && next.getFirst() == accepted.getLast() + 1
                && last >= next.getFirst()
                && Objects.equals(transactionOf(next), transactionOf(accepted))) {
            accepted.setLast(last);
        } else {
            passOnAccepted();
            accepted = next.setLast(last);
            acceptedChannel = channel;
        }
    }

    private static @Nullable Binary transactionOf(Disposition disposition) {
        return disposition.getState() instanceof TransactionalState state ? state.getTxnId() : null;
    }

    private void passOnAccepted() {
        if (accepted != null) {
            sink.accept(new AmqpRequest.Performed(acceptedChannel, accepted), 0);
            accepted = null;
        }
    }

    private void accept(AmqpRequest request, int wireBytes) {
        passOnAccepted();
        sink.accept(request, wireBytes);
    }
}
