package io.waybill.openwire.session;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Reply;
import io.waybill.core.text.OneLine;
import io.waybill.openwire.codec.OpenWireRequest;
import io.waybill.openwire.codec.OutboundCommand;
import io.waybill.openwire.codec.RemoteError;
import io.waybill.openwire.transport.OpenWireTransport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts the engine's answers as a client expects them. */
final class OpenWireReplies {

    private static final Logger LOG = LoggerFactory.getLogger(OpenWireReplies.class);

    private static final int XAER_NOTA = -4;
    private static final int XAER_PROTO = -6;
    private static final int XAER_RMFAIL = -7;
    private static final int XA_RBROLLBACK = 100;

    /** Short enough that a {@link RemoteError} does not cut off the code. */
    private static final int MAX_XA_TEXT_CHARS = 2048;

    private final OpenWireTransport wire;
    private final Reply whenNobodyWaits = this::reportIfRefused;
    private boolean warned;

    OpenWireReplies(OpenWireTransport wire) {
        this.wire = wire;
    }

    Reply to(OpenWireRequest request) {
        return to(request, OpenWireReplies::failure);
    }

    /** A transaction manager decides what to do next by the error's code. */
    Reply toXa(OpenWireRequest request) {
        return to(request, OpenWireReplies::xaFailure);
    }

    private Reply to(OpenWireRequest request, Function<Refusal, RemoteError> failures) {
        if (!request.responseRequired()) {
            return whenNobodyWaits;
        }
        int id = request.id(); // Not the request, which would keep a message's body on the heap until it is answered.
        return refusal -> wire.send(
                refusal == null
                        ? new OutboundCommand.Response(id)
                        : new OutboundCommand.ExceptionResponse(id, failures.apply(refusal)));
    }

    /** Only an application with an ExceptionListener hears of it, so the operator is told too, once. */
    private void reportIfRefused(@Nullable Refusal refusal) {
        if (refusal == null) {
            return;
        }
        RemoteError failure = failure(refusal);
        wire.send(new OutboundCommand.ConnectionError(failure));
        if (!warned) {
            warned = true;
            LOG.warn(
                    "Refused an asynchronous command from {}, and will not log more of them: {}",
                    wire.remoteAddress(),
                    OneLine.of(failure.text()));
        }
    }

    /** An exception travels as a class name and a text, so the clients look for the code at the end of that. */
    private static RemoteError xaFailure(Refusal refusal) {
        int code = switch (refusal.kind()) {
            case UNKNOWN_BRANCH -> XAER_NOTA;
            case ROLLED_BACK -> XA_RBROLLBACK;
            case NOT_ALLOWED -> XAER_PROTO;
            // The one code after which a manager keeps its record of the branch, and tries again.
            default -> XAER_RMFAIL;
        };
        String text = String.valueOf(refusal.getMessage());
        return new RemoteError(
                "javax.transaction.xa.XAException",
                text.substring(0, Math.min(text.length(), MAX_XA_TEXT_CHARS)) + ". xaErrorCode:" + code);
    }

    /** Under {@code javax.jms} names: the 6.x clients translate those, while older ones know no others. */
    private static RemoteError failure(Refusal refusal) {
        if (refusal.kind() == Refusal.Kind.DENIED) {
            return RemoteError.denial(String.valueOf(refusal.getMessage()));
        }
        String type = switch (refusal.kind()) {
            case CLIENT_ID_IN_USE -> "InvalidClientIDException";
            case INVALID_DESTINATION, NOT_FOUND -> "InvalidDestinationException";
            case INVALID_SELECTOR -> "InvalidSelectorException";
            case NO_ROOM -> "ResourceAllocationException";
            case ROLLED_BACK -> "TransactionRolledBackException";
            case DENIED -> "JMSSecurityException";
            case NOT_ALLOWED, UNKNOWN_BRANCH, UNSUPPORTED -> "JMSException";
        };
        return new RemoteError("javax.jms." + type, String.valueOf(refusal.getMessage()));
    }
}
