package io.waybill.simulation.client;

import io.waybill.core.engine.Confirm;
import io.waybill.core.engine.Refusal;
import io.waybill.core.engine.Transaction;
import io.waybill.core.message.Destination;
import io.waybill.simulation.client.PrefetchBuffer.Item;
import io.waybill.simulation.history.MessageCopy;
import io.waybill.simulation.history.ObservedCommit;
import io.waybill.simulation.history.ObservedMessage;
import io.waybill.simulation.seed.CoverageEvent;
import java.util.ArrayList;
import java.util.List;

/** Acknowledges in transactions that also send messages on. A transaction can outlive the subscriber that fed it. */
public final class TransactedConsumer extends SimulatedConsumer {

    private final MessageGenerator pen;
    private final List<Destination> onward;
    private final List<Item> acknowledged = new ArrayList<>();
    private final List<ObservedMessage> sent = new ArrayList<>();
    private Transaction transaction;
    private PrefetchBuffer fedBy;
    private boolean committing;

    /** {@code onward} must not lead back to the source, or full queues could wait for each other. */
    public TransactedConsumer(ClientContext world, String name, ConsumerSource source, List<Destination> onward) {
        super(world, name, source);
        this.pen = new MessageGenerator(world, name);
        this.onward = onward;
    }

    @Override
    void act() {
        if (committing) {
            return;
        }
        if (transaction != null && chance.oneIn(3)) {
            end();
        } else if (transaction == null || feed != null) {
            super.act();
        }
    }

    @Override
    void acknowledge(List<Item> items) {
        try {
            if (transaction == null) {
                transaction = socket.client.begin();
                fedBy = feed;
            }
        } catch (Refusal refusal) {
            expectEviction(refusal);
            return;
        }
        acknowledged.addAll(items);
        feed.subscriber.acknowledge(PrefetchBuffer.deliveries(items), transaction);
        if (!onward.isEmpty() && world.mishap(2)) {
            ObservedMessage letter = pen.write(chance.pick(onward));
            sent.add(letter);
            pen.send(socket.client, letter, transaction, Confirm.WHEN_ACCEPTED, refusal -> {});
        }
    }

    private void end() {
        if (fedBy.noticeEviction()) {
            transaction.commit(refusal -> {});
            forget();
        } else if (world.mishap(5)) {
            inTransaction().forEach(history::rolledBack);
            transaction.rollBack();
            rolledBack();
        } else {
            commit();
        }
    }

    private void commit() {
        SimulatedConnection sentOn = socket;
        ObservedCommit commit = history.committing(sent, inTransaction());
        committing = true;
        transaction.commit(refusal -> {
            history.answered(commit, refusal == null);
            sentOn.write(refusal == null ? this::forget : this::rolledBack);
        });
    }

    private void rolledBack() {
        world.tally.count(CoverageEvent.ROLLBACK);
        fedBy.inHand.addAll(0, acknowledged);
        forget();
    }

    private void forget() {
        acknowledged.clear();
        sent.clear();
        transaction = null;
        fedBy = null;
        committing = false;
    }

    @Override
    List<MessageCopy> inTransaction() {
        return PrefetchBuffer.copies(acknowledged);
    }

    @Override
    void disconnected() {
        if (fedBy != null) {
            history.disconnected(fedBy.seat);
        }
        forget();
        super.disconnected();
    }

    @Override
    public boolean isDone() {
        return transaction == null && super.isDone();
    }
}
