package io.waybill.stomp.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.waybill.body.MessageFormats;
import io.waybill.core.message.Body;
import io.waybill.core.message.Message;
import io.waybill.stomp.codec.OutboundFrame.BrowseEnd;
import io.waybill.stomp.codec.OutboundFrame.Connected;
import io.waybill.stomp.codec.OutboundFrame.Dispatch;
import io.waybill.stomp.codec.OutboundFrame.Failure;
import io.waybill.stomp.codec.OutboundFrame.Receipt;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes what the broker sends to one connection. It has no state, so any thread may use it. */
public final class FrameEncoder {

    private final @Nullable StompVersion agreed;
    private final StompVersion version;
    private final StompDestinations destinations;
    private final int maxBodyBytes;
    private final AdvisoryBodies advisories;

    /** {@code agreed} is null before CONNECT. */
    public FrameEncoder(
            @Nullable StompVersion agreed, String connectionId, int maxBodyBytes, AdvisoryBodies advisories) {
        this.agreed = agreed;
        this.version = agreed == null ? StompVersion.V1_0 : agreed;
        this.destinations = new StompDestinations(connectionId);
        this.maxBodyBytes = maxBodyBytes;
        this.advisories = advisories;
    }

    /** Appends one frame, or throws before writing anything if a message's body cannot be shown. */
    public void encode(OutboundFrame frame, ByteBuf out) throws IOException {
        if (frame instanceof Dispatch dispatch) {
            Message message = MessageFormats.canonical(dispatch.message());
            byte[] advisory = message.body().kind() == Body.Kind.NONE ? advisories.json(message) : null;
            StompBodies.Shown body = advisory != null
                    ? new StompBodies.Shown(Unpooled.wrappedBuffer(advisory), null, "jms-advisory-json")
                    : StompBodies.forStomp(message.body(), dispatch.transformation(), maxBodyBytes);
            StompMessageWriter.write(new FrameWriter(out, version, "MESSAGE"), message, dispatch, destinations, body);
        } else if (frame instanceof Receipt receipt) {
            new FrameWriter(out, version, "RECEIPT")
                    .header("receipt-id", receipt.id())
                    .end();
        } else if (frame instanceof Failure failure) {
            error(failure, out);
        } else if (frame instanceof Connected connected) {
            connected(connected, out);
        } else if (frame instanceof BrowseEnd end) {
            new FrameWriter(out, version, "MESSAGE")
                    .header("subscription", end.subscription())
                    .header("browser", "end")
                    .header("destination", destinations.format(end.queue()))
                    .header("message-id", "0")
                    .end();
        } else {
            out.writeByte('\n');
        }
    }

    public void error(Failure failure, ByteBuf out) {
        byte[] body = failure.reason().replace('\0', '\uFFFD').getBytes(UTF_8);
        new FrameWriter(out, version, "ERROR")
                .header("message", failure.reason())
                .header("receipt-id", failure.receipt())
                .header("version", agreed == null ? StompVersion.ALL : null)
                .header("content-type", "text/plain")
                .header("content-length", body.length)
                .end(Unpooled.wrappedBuffer(body));
    }

    /** It has no escapes in any version. */
    private static void connected(Connected connected, ByteBuf out) {
        StompRequest.Connect request = connected.request();
        new FrameWriter(out, StompVersion.V1_0, "CONNECTED")
                .header("version", request.version().toString())
                .header("session", connected.session())
                .header("server", "Waybill")
                .header("heart-beat", request.brokerBeatMs() + "," + request.clientBeatMs())
                .header("receipt-id", connected.receipt())
                .end();
    }
}
