package io.waybill.amqp.session;

import io.waybill.amqp.codec.AmqpErrors;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.Destination;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.jspecify.annotations.Nullable;

/** What all links have in common: how they end. By itself, it is one that was refused. */
class AmqpLink {

    /** Where a link is attached, and the heap that it is counted with until its client has detached it too. */
    record Place(AmqpSession session, long handle, ConnectionParts.Reservation heap) {}

    final AmqpSession session;
    final ConnectionParts connection;
    final long handle;
    final ConnectionParts.Reservation heap;

    /** It ends with this link. */
    private @Nullable Destination temporary;

    private boolean open = true;
    private boolean detachSent;

    AmqpLink(Place place) {
        session = place.session();
        connection = session.connection;
        handle = place.handle();
        heap = place.heap();
    }

    final void own(Destination created) {
        temporary = created;
    }

    final boolean isOpen() {
        return open;
    }

    /** Answers to what came before its end still go out. */
    final boolean mayAnswer() {
        return !detachSent && !session.hasEnded();
    }

    void flow(Flow flow) {}

    /** Gives up what it has in the engine. {@code closed} says that the client does not mean to come back. */
    void release(boolean closed) throws Refusal {}

    /** Returns what could not be given up, if anything. */
    final @Nullable ErrorCondition stop(boolean closed) {
        if (!open) {
            return null;
        }
        open = false;
        try {
            release(closed);
            if (temporary != null) {
                connection.client.deleteTemporary(temporary);
            }
            return null;
        } catch (Refusal refusal) {
            return AmqpErrors.of(refusal);
        }
    }

    /** With an error, it is the broker that ends it, and a durable subscription stays. */
    final void detach(boolean closed, @Nullable ErrorCondition error) {
        if (open) {
            ErrorCondition failure = stop(closed && error == null);
            Detach detach = new Detach().setHandle(handle).setClosed(closed).setError(error != null ? error : failure);
            connection.inOrder(() -> {
                session.send(detach);
                detachSent = true;
            });
        }
    }

    final Flow flowWith(int deliveryCount, long credit) {
        return session.window
                .flow()
                .setHandle(handle)
                .setDeliveryCount(Integer.toUnsignedLong(deliveryCount))
                .setLinkCredit(credit);
    }
}
