package io.waybill.amqp.codec;

import io.waybill.core.engine.api.Refusal;
import java.util.Map;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.transactions.TransactionErrors;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;

/** Puts the engine's refusals as the errors from which clients choose their exceptions. */
public final class AmqpErrors {

    private AmqpErrors() {}

    public static ErrorCondition of(Refusal refusal) {
        Symbol condition = switch (refusal.kind()) {
            case CLIENT_ID_IN_USE, INVALID_SELECTOR -> AmqpError.INVALID_FIELD;
            case INVALID_DESTINATION, NOT_FOUND -> AmqpError.NOT_FOUND;
            case NO_ROOM -> AmqpError.RESOURCE_LIMIT_EXCEEDED;
            case ROLLED_BACK -> TransactionErrors.TRANSACTION_ROLLBACK;
            case NOT_ALLOWED -> AmqpError.NOT_ALLOWED;
            case DENIED -> AmqpError.UNAUTHORIZED_ACCESS;
            case UNKNOWN_BRANCH -> TransactionErrors.UNKNOWN_ID;
            case UNSUPPORTED -> AmqpError.NOT_IMPLEMENTED;
        };
        Map<Symbol, Object> info = refusal.kind() == Refusal.Kind.CLIENT_ID_IN_USE
                ? Map.of(Symbol.valueOf("invalid-field"), Symbol.valueOf("container-id"))
                : null;
        return new ErrorCondition(condition, refusal.getMessage(), info);
    }

    /** For the log, and for the cause of a dead letter. */
    public static String describe(ErrorCondition error) {
        return error.getCondition() + (error.getDescription() == null ? "" : ": " + error.getDescription());
    }
}
