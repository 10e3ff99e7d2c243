package io.waybill.transport;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.util.concurrent.Executor;

/** A protocol in which each byte is a frame. */
abstract class LetterEndpoint extends SocketEndpoint<Character, Character> {

    LetterEndpoint(Channel channel, Executor engineThread) {
        super("test", channel, engineThread);
    }

    @Override
    protected void read(ByteBuf input) {
        while (input.isReadable()) {
            decoded((char) input.readByte(), 1);
        }
    }

    @Override
    protected int partialFrameBytes() {
        return 0;
    }

    @Override
    protected void discardPartialFrame() {}

    @Override
    protected int estimatedBytes(Character frame) {
        return 1;
    }

    @Override
    protected boolean isMessage(Character frame) {
        return true;
    }

    @Override
    protected void encode(Character frame, ByteBuf out) {
        out.writeByte(frame);
    }
}
