package io.waybill.stomp.session;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Reply;
import io.waybill.core.text.OneLine;
import io.waybill.stomp.codec.OutboundFrame;
import io.waybill.transport.EngineEndpoint;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts the engine's answers as RECEIPT and ERROR frames. */
final class StompReplies {

    private static final Logger LOG = LoggerFactory.getLogger(StompReplies.class);

    private final EngineEndpoint<OutboundFrame> wire;
    private final Reply withoutReceipt = refusal -> answer(null, refusal);
    private boolean warned;
    private boolean sentFatalError;

    StompReplies(EngineEndpoint<OutboundFrame> wire) {
        this.wire = wire;
    }

    static Refusal refusal(String reason) {
        return new Refusal(Refusal.Kind.NOT_ALLOWED, reason);
    }

    Reply to(@Nullable String receipt) {
        return receipt == null ? withoutReceipt : refusal -> answer(receipt, refusal);
    }

    void answer(@Nullable String receipt, @Nullable Refusal refusal) {
        if (refusal != null) {
            error(String.valueOf(refusal.getMessage()), receipt);
        } else if (receipt != null) {
            wire.send(new OutboundFrame.Receipt(receipt));
        }
    }

    /** Many clients that only send never read, so the operator is told too, once. */
    private void error(String reason, @Nullable String receipt) {
        wire.send(new OutboundFrame.Failure(reason, receipt));
        if (!warned) {
            warned = true;
            LOG.warn(
                    "Refused a STOMP frame from {}, and will not log more of them: {}",
                    wire.remoteAddress(),
                    OneLine.of(reason));
        }
    }

    /** The ERROR before the broker closes the connection. */
    void fatalError(String reason, @Nullable String receipt) {
        if (!sentFatalError) {
            sentFatalError = true;
            wire.send(new OutboundFrame.Failure(reason, receipt));
            LOG.info("Closed the STOMP connection from {}: {}", wire.remoteAddress(), OneLine.of(reason));
        }
    }
}
