package io.waybill.amqp.session;

import io.waybill.amqp.codec.AmqpErrors;
import io.waybill.amqp.codec.AmqpRequest;
import io.waybill.core.engine.api.Refusal;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.LinkError;
import org.jspecify.annotations.Nullable;

/** A link on which the client sends. It gets credit back only for what has been answered, so a full queue stops its own senders alone. */
abstract class ReceivingLink extends AmqpLink {

    /** Credit is given back in portions of this part of the whole. */
    private static final int PORTIONS = 4;

    private final int fullCredit;
    private int deliveryCount;
    private int credit;
    private int unanswered;

    ReceivingLink(Place place, Attach asked) {
        super(place);
        deliveryCount = (int) asked.getInitialDeliveryCount();
        fullCredit = connection.limits.senderCredit();
        credit = fullCredit;
    }

    /** Must lead to one {@link #answer}, unless it throws. */
    abstract void take(AmqpRequest.Transferred delivery) throws Refusal;

    final void announceCredit() {
        if (mayAnswer()) {
            session.send(flowWith(deliveryCount, credit));
        }
    }

    @Override
    final void flow(Flow flow) {
        if (flow.getEcho()) {
            connection.inOrder(this::announceCredit);
        }
    }

    final void transferred(AmqpRequest.Transferred delivery) {
        if (credit == 0) {
            connection.transactions.doom(delivery.transactionId(), "one of its messages was sent without credit");
            detach(true, new ErrorCondition(LinkError.TRANSFER_LIMIT_EXCEEDED, "A message was sent without credit"));
            return;
        }
        credit--;
        deliveryCount++;
        unanswered++;
        try {
            if (delivery.content() instanceof AmqpRequest.Aborted) {
                connection.inOrder(() -> answer(delivery.deliveryId(), true, Accepted.getInstance()));
            } else if (delivery.content() instanceof AmqpRequest.Unusable unusable) {
                refuse(delivery, unusable.error());
            } else {
                take(delivery);
            }
        } catch (Refusal refusal) {
            refuse(delivery, AmqpErrors.of(refusal));
        }
    }

    /** A client need not wait for errors before it commits, so a transaction that has lost a message must fail. */
    private void refuse(AmqpRequest.Transferred delivery, ErrorCondition error) {
        connection.transactions.doom(delivery.transactionId(), String.valueOf(error.getDescription()));
        connection.inOrder(() -> reject(delivery.deliveryId(), delivery.settled(), delivery.transactionId(), error));
    }

    /** Only the end of its link can tell a sender that wanted no answer. */
    final void reject(int deliveryId, boolean settled, @Nullable Binary transactionId, ErrorCondition error) {
        var outcome = new Rejected(error);
        answer(
                deliveryId,
                settled,
                transactionId == null
                        ? outcome
                        : new TransactionalState().setTxnId(transactionId).setOutcome(outcome));
        if (settled) {
            connection.later(() -> detach(true, error));
        }
    }

    final void answer(int deliveryId, boolean settled, DeliveryState state) {
        unanswered--;
        if (!settled && mayAnswer()) {
            connection.output.settle(session.channel, deliveryId, state);
        }
        if (isOpen() && fullCredit - unanswered - credit > fullCredit / PORTIONS) {
            credit = fullCredit - unanswered;
            announceCredit();
        }
    }
}
