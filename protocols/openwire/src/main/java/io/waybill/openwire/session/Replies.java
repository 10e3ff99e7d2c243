package io.waybill.openwire.session;

import io.waybill.core.engine.Refusal;
import io.waybill.core.engine.Reply;
import io.waybill.openwire.codec.Failure;
import io.waybill.openwire.codec.Outbound;
import io.waybill.openwire.codec.Request;
import io.waybill.openwire.transport.Wire;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts the engine's answers as a client expects them. */
final class Replies {

    private static final Logger LOG = LoggerFactory.getLogger(Replies.class);

    private static final int XAER_NOTA = -4;
    private static final int XAER_PROTO = -6;
    private static final int XAER_RMFAIL = -7;
    private static final int XA_RBROLLBACK = 100;

    /** Short enough that a {@link Failure} does not cut off the code. */
    private static final int MAX_XA_TEXT_CHARS = 2048;

    private final Wire wire;
    private final Reply whenNobodyWaits = this::reportIfRefused;
    private boolean warned;

    Replies(Wire wire) {
        this.wire = wire;
    }

    Reply to(Request request) {
        return to(request, Replies::failure);
    }

    /** A transaction manager decides what to do next by the error's code. */
    Reply toXa(Request request) {
        return to(request, Replies::xaFailure);
    }

    private Reply to(Request request, Function<Refusal, Failure> failures) {
        if (!request.responseRequired()) {
            return whenNobodyWaits;
        }
        int id = request.id(); // Not the request, which would keep a message's body on the heap until it is answered.
        return refusal -> wire.send(
                refusal == null
                        ? new Outbound.Response(id)
                        : new Outbound.ExceptionResponse(id, failures.apply(refusal)));
    }

    /** Only an application with an ExceptionListener hears of it, so the operator is told too, once. */
    private void reportIfRefused(@Nullable Refusal refusal) {
        if (refusal == null) {
            return;
        }
        Failure failure = failure(refusal);
        wire.send(new Outbound.ConnectionError(failure));
        if (!warned) {
            warned = true;
            LOG.warn(
                    "Refused an asynchronous command from {}, and will not log more of them: {}",
                    wire.remoteAddress(),
                    failure.text().replaceAll("\\p{Cc}", "?"));
        }
    }

    /** An exception travels as a class name and a text, so the clients look for the code at the end of that. */
    private static Failure xaFailure(Refusal refusal) {
        int code = switch (refusal.kind()) {
            case UNKNOWN_BRANCH -> XAER_NOTA;
            case ROLLED_BACK -> XA_RBROLLBACK;
            case NOT_ALLOWED -> XAER_PROTO;
            // The one code after which a manager keeps its record of the branch, and tries again.
            default -> XAER_RMFAIL;
        };
        String text = String.valueOf(refusal.getMessage());
        return new Failure(
                "javax.transaction.xa.XAException",
                text.substring(0, Math.min(text.length(), MAX_XA_TEXT_CHARS)) + ". xaErrorCode:" + code);
    }

    /** Under {@code javax.jms} names: the 6.x clients translate those, while older ones know no others. */
    private static Failure failure(Refusal refusal) {
        if (refusal.kind() == Refusal.Kind.DENIED) {
            return Failure.denial(String.valueOf(refusal.getMessage()));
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
        return new Failure("javax.jms." + type, String.valueOf(refusal.getMessage()));
    }
}
