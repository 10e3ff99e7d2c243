package io.waybill.amqp.session;

import io.waybill.amqp.codec.AmqpErrors;
import io.waybill.amqp.codec.AmqpRequest;
import io.waybill.core.engine.api.Confirm;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Reply;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.jspecify.annotations.Nullable;

/** Takes a client's messages, for one destination or, as the anonymous relay, for whichever each names. */
final class ProducerLink extends ReceivingLink {

    private final String name;

    ProducerLink(Place place, Attach asked, @Nullable Destination target) throws Refusal {
        super(place, asked);
        name = connection.newName();
        if (target != null) {
            connection.client.addProducer(name, target);
        }
    }

    @Override
    void take(AmqpRequest.Transferred delivery) throws Refusal {
        Message message = ((AmqpRequest.Publication) delivery.content()).message();
        int id = delivery.deliveryId();
        boolean settled = delivery.settled();
        if (delivery.transactionId() != null) {
            AmqpTransaction transaction = connection.transactions.get(delivery.transactionId());
            connection.client.send(
                    message,
                    transaction.inEngine,
                    Confirm.WHEN_ACCEPTED,
                    reply(id, settled, transaction.id, transaction.accepted));
        } else {
            // Qpid JMS does not wait for the answer to a message that is not persistent, and would not send it again.
            Confirm confirm = message.persistent() && !settled ? Confirm.WHEN_SAFE : Confirm.WHEN_ACCEPTED;
            connection.client.send(message, null, confirm, reply(id, settled, null, Accepted.getInstance()));
        }
    }

    private Reply reply(int id, boolean settled, @Nullable Binary transactionId, DeliveryState success) {
        return refusal -> {
            if (refusal == null) {
                answer(id, settled, success);
            } else {
                reject(id, settled, transactionId, AmqpErrors.of(refusal));
            }
        };
    }

    @Override
    void release(boolean closed) {
        connection.client.removeProducer(name);
    }
}
