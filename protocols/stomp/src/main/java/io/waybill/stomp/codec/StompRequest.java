package io.waybill.stomp.codec;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.transport.LoginFrames.Login;
import org.jspecify.annotations.Nullable;

/** A client's frame, checked and decoded, and the receipt that it asks for. */
public record StompRequest(Command command, @Nullable String receipt) {

    /** What the frame asks. */
    public sealed interface Command {}

    /** The intervals are those agreed for heart-beats, with 0 for none. */
    public record Connect(
            StompVersion version, @Nullable String clientId, Login login, int brokerBeatMs, int clientBeatMs)
            implements Command {}

    public record Send(Message message, @Nullable String transaction) implements Command {}

    public enum AckMode {
        AUTO,
        /** An ACK covers all that came before it too. */
        CLIENT,
        CLIENT_INDIVIDUAL
    }

    /** Only in 1.0 may the id be missing. */
    public record Subscribe(
            @Nullable String id,
            Destination destination,
            AckMode ackMode,
            @Nullable String selector,
            @Nullable String durableName,
            int prefetch,
            int priority,
            boolean exclusive,
            boolean noLocal,
            boolean retroactive,
            boolean browser,
            @Nullable Transformation transformation)
            implements Command {}

    /** By id, or in 1.0 by destination. */
    public record Unsubscribe(@Nullable String id, @Nullable Destination destination) implements Command {}

    /** An UNSUBSCRIBE that names a durable subscription. */
    public record RemoveDurable(String name) implements Command {}

    /**
     * An ACK or a NACK.
     *
     * @param message the message's {@code ack} header in 1.2, and its id before that
     */
    public record Acknowledge(
            boolean negative,
            String message,
            @Nullable String subscription,
            @Nullable String transaction) implements Command {}

    public record Begin(String transaction) implements Command {}

    public record Commit(String transaction) implements Command {}

    public record Abort(String transaction) implements Command {}

    public record Disconnect() implements Command {}

    /** A frame that is wrong in itself. Its ERROR takes its turn among the replies, and the connection goes on. */
    public record Invalid(String reason, @Nullable String transaction) implements Command {}

    /** Input after which the connection cannot go on. No request follows it. */
    public record Fatal(String reason) implements Command {}
}
