package io.waybill.simulation.client;

import io.waybill.core.engine.api.Confirm;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.message.Destination;
import io.waybill.simulation.client.PrefetchBuffer.Item;
import io.waybill.simulation.history.ExpectedCopy;
import io.waybill.simulation.history.ObservedCommit;
import io.waybill.simulation.history.ObservedMessage;
import io.waybill.simulation.seed.CoverageEvent;
import java.util.ArrayList;
import java.util.List;

/** Acknowledges in transactions that also send messages on. A transaction can outlive the subscriber that fed it. */
public final class TransactedConsumer extends SimulatedConsumer {

    private final MessageGenerator generator;
    private final List<Destination> onward;
    private final List<Item> acknowledged = new ArrayList<>();
    private final List<ObservedMessage> sent = new ArrayList<>();
    private Transaction transaction;
    private PrefetchBuffer sourceBuffer;
    private boolean committing;

    /** {@code onward} must not lead back to the source, or full queues could wait for each other. */
    public TransactedConsumer(ClientContext context, String name, ConsumerSource source, List<Destination> onward) {
        super(context, name, source);
        this.generator = new MessageGenerator(context, name);
        this.onward = onward;
    }

    @Override
    void act() {
        if (committing) {
            return;
        }
        if (transaction != null && random.oneIn(3)) {
            end();
        } else if (transaction == null || buffer != null) {
            super.act();
        }
    }

    @Override
    void acknowledge(List<Item> items) {
        try {
            if (transaction == null) {
                transaction = connection.client.begin();
                sourceBuffer = buffer;
            }
        } catch (Refusal refusal) {
            expectEviction(refusal);
            return;
        }
        acknowledged.addAll(items);
        buffer.subscriber.acknowledge(PrefetchBuffer.deliveries(items), transaction);
        if (!onward.isEmpty() && context.mishap(2)) {
            ObservedMessage next = generator.write(random.pick(onward));
            sent.add(next);
            generator.send(connection.client, next, transaction, Confirm.WHEN_ACCEPTED, refusal -> {});
        }
    }

    private void end() {
        if (sourceBuffer.noticeEviction()) {
            transaction.commit(refusal -> {});
            forget();
        } else if (context.mishap(5)) {
            inTransaction().forEach(history::rolledBack);
            transaction.rollBack();
            rolledBack();
        } else {
            commit();
        }
    }

    private void commit() {
        SimulatedConnection sentOn = connection;
        ObservedCommit commit = history.committing(sent, inTransaction());
        committing = true;
        transaction.commit(refusal -> {
            history.answered(commit, refusal == null);
            sentOn.write(refusal == null ? this::forget : this::rolledBack);
        });
    }

    private void rolledBack() {
        context.coverage.count(CoverageEvent.ROLLBACK);
        sourceBuffer.inHand.addAll(0, acknowledged);
        forget();
    }

    private void forget() {
        acknowledged.clear();
        sent.clear();
        transaction = null;
        sourceBuffer = null;
        committing = false;
    }

    @Override
    List<ExpectedCopy> inTransaction() {
        return PrefetchBuffer.copies(acknowledged);
    }

    @Override
    void disconnected() {
        if (sourceBuffer != null) {
            history.disconnected(sourceBuffer.consumer);
        }
        forget();
        super.disconnected();
    }

    @Override
    public boolean isDone() {
        return transaction == null && super.isDone();
    }
}
