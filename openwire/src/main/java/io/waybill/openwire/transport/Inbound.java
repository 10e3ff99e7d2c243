package io.waybill.openwire.transport;

import io.netty.buffer.ByteBuf;
import io.waybill.openwire.codec.Command;
import io.waybill.openwire.codec.CommandDecoder;
import io.waybill.openwire.codec.MalformedFrameException;
import io.waybill.openwire.codec.Request;
import io.waybill.openwire.codec.WireFormat;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** Decodes a connection's frames, allowing each stage of the connection only what it needs. */
final class Inbound implements Framer.Sink {

    private static final int MAX_HANDSHAKE_BYTES = 64 << 10;

    /** Room for a ConnectionInfo whose password is a long token. */
    private static final int MAX_ANONYMOUS_FRAME_BYTES = 128 << 10;

    private final int maxFrameBytes;
    private final Consumer<WireFormat> onNegotiated;
    private final Runnable onKeepAliveRequest;
    private final ObjIntConsumer<Request> onRequest;
    private @Nullable CommandDecoder decoder;
    private boolean introduced;

    Inbound(
            int maxFrameBytes,
            Consumer<WireFormat> onNegotiated,
            Runnable onKeepAliveRequest,
            ObjIntConsumer<Request> onRequest) {
        this.maxFrameBytes = maxFrameBytes;
        this.onNegotiated = onNegotiated;
        this.onKeepAliveRequest = onKeepAliveRequest;
        this.onRequest = onRequest;
    }

    @Override
    public void checkSize(int length) {
        if (decoder == null && (length <= 0 || length > MAX_HANDSHAKE_BYTES)) {
            throw new MalformedFrameException(ForeignProtocol.explain(length));
        }
        int limit = introduced ? maxFrameBytes : MAX_ANONYMOUS_FRAME_BYTES;
        if (length <= 0 || length > limit) {
            throw new MalformedFrameException("a frame claims " + Integer.toUnsignedString(length)
                    + " bytes, and may have 1 to " + limit + (introduced ? "" : " before ConnectionInfo"));
        }
    }

    @Override
    public void frame(ByteBuf buffer, int start, int length) {
        if (decoder == null) {
            WireFormat format = WireFormat.negotiate(buffer, start, length);
            decoder = new CommandDecoder(format.version());
            onNegotiated.accept(format);
            return;
        }
        Request request = decoder.decode(buffer, start, length);
        if (request.command() instanceof Command.ConnectionInfo) {
            introduced = true;
        }
        if (request.command() != Command.Signal.KEEP_ALIVE) {
            onRequest.accept(request, length);
        } else if (request.responseRequired()) {
            onKeepAliveRequest.run();
        }
    }
}
