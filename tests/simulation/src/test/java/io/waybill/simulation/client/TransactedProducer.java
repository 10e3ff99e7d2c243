package io.waybill.simulation.client;

import io.waybill.core.engine.api.Confirm;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Transaction;
import io.waybill.simulation.history.ObservedCommit;
import io.waybill.simulation.history.ObservedMessage;
import io.waybill.simulation.seed.CoverageEvent;
import java.util.ArrayList;
import java.util.List;

/** Sends in transactions. One that a break leaves open or in doubt is mostly replayed, as a failover client does. */
public final class TransactedProducer extends SimulatedClient {

    private final MessageGenerator generator;
    private final int usualSize;
    private final List<ObservedMessage> sentMessages = new ArrayList<>();
    private Transaction transaction;
    private boolean committing;
    private boolean replayingCommit;

    public TransactedProducer(ClientContext context, String name) {
        super(context, name);
        this.generator = new MessageGenerator(context, name);
        this.usualSize = random.among(2, 5, 60);
    }

    @Override
    void act() {
        if (committing || (context.calm && isDone())) {
            return;
        }
        if (transaction == null) {
            begin();
        } else if (!replayingCommit && !context.calm && !random.oneIn(usualSize)) {
            ObservedMessage sent = generator.write(context.anyDestination());
            sentMessages.add(sent);
            send(sent);
        } else if (random.oneIn(6)) {
            transaction.rollBack();
            context.coverage.count(CoverageEvent.ROLLBACK);
            forget();
        } else {
            commit();
        }
    }

    private void begin() {
        try {
            transaction = connection.client.begin();
            sentMessages.forEach(this::send);
        } catch (Refusal refusal) {
            expectEviction(refusal);
        }
    }

    private void send(ObservedMessage sent) {
        generator.send(connection.client, sent, transaction, Confirm.ONLY_IF_REFUSED, refusal -> {});
    }

    private void commit() {
        SimulatedConnection sentOn = connection;
        ObservedCommit commit = history.committing(sentMessages, List.of());
        committing = true;
        transaction.commit(refusal -> {
            history.answered(commit, refusal == null);
            context.coverage.count(refusal == null ? CoverageEvent.COMMIT_CONFIRMED : CoverageEvent.ROLLBACK);
            sentOn.write(this::forget);
        });
    }

    private void forget() {
        sentMessages.clear();
        transaction = null;
        committing = false;
        replayingCommit = false;
    }

    @Override
    void disconnected() {
        if (committing) {
            context.coverage.count(CoverageEvent.COMMIT_IN_DOUBT);
        }
        replayingCommit |= committing;
        committing = false;
        transaction = null;
        // A restart may forget a non-persistent message that was delivered, and its resend would be a second one.
        sentMessages.removeIf(sent -> !sent.message.persistent());
        if (random.oneIn(3)) {
            forget();
        }
    }

    @Override
    public boolean isDone() {
        return sentMessages.isEmpty() && transaction == null;
    }
}
