package io.waybill.amqp.codec;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.ProtonBufferAllocator;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.codec.Encoder;
import org.apache.qpid.protonj2.codec.PerformativeEncoder;
import org.apache.qpid.protonj2.types.transport.Performative;
import org.apache.qpid.protonj2.types.transport.Transfer;

/** Writes one connection's frames. */
public final class AmqpEncoder {

    /** Enough for a transfer, a disposition or a flow. */
    private static final int SCRATCH_BYTES = 128;

    private final PerformativeEncoder performatives = new PerformativeEncoder(CodecFactory.getEncoder());
    private final Transfer transfer = new Transfer();
    private final byte[] tag = new byte[Integer.BYTES];

    /** ProtonJ2 can write to Netty's buffers, but it releases one that it outgrows. */
    private ProtonBuffer scratch = newScratch();

    public void encode(AmqpFrame frame, ByteBuf out) {
        if (frame == AmqpFrame.Signal.SASL_HEADER || frame == AmqpFrame.Signal.AMQP_HEADER) {
            out.writeLong(frame == AmqpFrame.Signal.SASL_HEADER ? AmqpFraming.SASL_HEADER : AmqpFraming.AMQP_HEADER);
            return;
        }
        int start = out.writerIndex();
        out.writeInt(0).writeByte(AmqpFraming.HEADER_BYTES / Integer.BYTES);
        if (frame instanceof AmqpFrame.Part part) {
            write(part.channel(), transferOf(part), out);
            copy(part.payload(), part.offset(), part.length(), out);
        } else if (frame instanceof AmqpFrame.Control control) {
            write(control.channel(), control.body(), out);
        } else if (frame instanceof AmqpFrame.Sasl sasl) {
            Encoder encoder = CodecFactory.getSaslEncoder();
            encoder.writeObject(scratch, encoder.newEncoderState(), sasl.body());
            moveScratch(out.writeByte(AmqpFraming.SASL_FRAME).writeShort(0));
        } else {
            out.writeByte(AmqpFraming.AMQP_FRAME).writeShort(0);
        }
        out.setInt(start, out.writerIndex() - start);
    }

    private Transfer transferOf(AmqpFrame.Part part) {
        ByteBuffer.wrap(tag).putInt(part.deliveryId());
        return transfer.reset()
                .setHandle(part.handle())
                .setDeliveryId(Integer.toUnsignedLong(part.deliveryId()))
                .setDeliveryTag(tag)
                .setMessageFormat(0)
                .setSettled(part.settled())
                .setMore(!part.isLast());
    }

    private void write(int channel, Performative performative, ByteBuf out) {
        performative.invoke(performatives, scratch, channel, performatives.getEncoder());
        moveScratch(out.writeByte(AmqpFraming.AMQP_FRAME).writeShort(channel));
    }

    private void moveScratch(ByteBuf out) {
        copy(scratch, 0, scratch.getReadableBytes(), out);
        scratch = scratch.capacity() > SCRATCH_BYTES ? newScratch() : scratch.clear();
    }

    private static ProtonBuffer newScratch() {
        return ProtonBufferAllocator.defaultAllocator().allocate(SCRATCH_BYTES);
    }

    private static void copy(ProtonBuffer from, int offset, int length, ByteBuf out) {
        ByteBuffer room = out.ensureWritable(length).nioBuffer(out.writerIndex(), length);
        from.copyInto(from.getReadOffset() + offset, room, room.position(), length);
        out.writerIndex(out.writerIndex() + length);
    }
}
