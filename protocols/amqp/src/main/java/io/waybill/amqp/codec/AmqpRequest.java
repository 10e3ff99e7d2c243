package io.waybill.amqp.codec;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.transport.LoginFrames;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Performative;
import org.jspecify.annotations.Nullable;

/** What a client asks, in the order in which it came. */
public sealed interface AmqpRequest {

    /** A client that skips SASL logs in without a name. */
    record LogIn(LoginFrames.Login login, boolean withSasl) implements AmqpRequest {}

    /** The protocol header with which the frames of AMQP itself start. */
    record Start() implements AmqpRequest {}

    /** Any performative but an attach or a transfer. */
    record Performed(int channel, Performative body) implements AmqpRequest {}

    /** An attach. {@code node} is where the link's messages go or come from, or null if the terminus has no address */
    record NewLink(int channel, Attach attach, @Nullable Destination node) implements AmqpRequest {}

    /** A whole delivery, which came in so many frames. */
    record Transferred(
            int channel,
            long handle,
            int deliveryId,
            int frames,
            boolean settled,
            @Nullable Binary transactionId,
            Content content)
            implements AmqpRequest {}

    /** Nothing more can be read. */
    record Violation(ErrorCondition error) implements AmqpRequest {}

    /** What a delivery holds. */
    sealed interface Content {}

    record Publication(Message message) implements Content {}

    record Declaration() implements Content {}

    record Conclusion(Binary transactionId, boolean rollBack) implements Content {}

    record Unusable(ErrorCondition error) implements Content {}

    /** Its sender gave up half way. */
    record Aborted() implements Content {}
}
