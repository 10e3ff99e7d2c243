package io.waybill.simulation.client;

import io.waybill.core.engine.Confirm;
import io.waybill.core.engine.Refusal;
import io.waybill.core.engine.Transaction;
import io.waybill.simulation.history.ObservedCommit;
import io.waybill.simulation.history.ObservedMessage;
import io.waybill.simulation.seed.CoverageEvent;
import java.util.ArrayList;
import java.util.List;

/** Sends in transactions. One that a break leaves open or in doubt is mostly replayed, as a failover client does. */
public final class TransactedProducer extends SimulatedClient {

    private final MessageGenerator pen;
    private final int usualSize;
    private final List<ObservedMessage> letters = new ArrayList<>();
    private Transaction transaction;
    private boolean committing;
    private boolean replayingCommit;

    public TransactedProducer(ClientContext world, String name) {
        super(world, name);
        this.pen = new MessageGenerator(world, name);
        this.usualSize = chance.among(2, 5, 60);
    }

    @Override
    void act() {
        if (committing || (world.calm && isDone())) {
            return;
        }
        if (transaction == null) {
            begin();
        } else if (!replayingCommit && !world.calm && !chance.oneIn(usualSize)) {
            ObservedMessage letter = pen.write(world.anyDestination());
            letters.add(letter);
            send(letter);
        } else if (chance.oneIn(6)) {
            transaction.rollBack();
            world.tally.count(CoverageEvent.ROLLBACK);
            forget();
        } else {
            commit();
        }
    }

    private void begin() {
        try {
            transaction = socket.client.begin();
            letters.forEach(this::send);
        } catch (Refusal refusal) {
            expectEviction(refusal);
        }
    }

    private void send(ObservedMessage letter) {
        pen.send(socket.client, letter, transaction, Confirm.ONLY_IF_REFUSED, refusal -> {});
    }

    private void commit() {
        SimulatedConnection sentOn = socket;
        ObservedCommit commit = history.committing(letters, List.of());
        committing = true;
        transaction.commit(refusal -> {
            history.answered(commit, refusal == null);
            world.tally.count(refusal == null ? CoverageEvent.COMMIT_CONFIRMED : CoverageEvent.ROLLBACK);
            sentOn.write(this::forget);
        });
    }

    private void forget() {
        letters.clear();
        transaction = null;
        committing = false;
        replayingCommit = false;
    }

    @Override
    void disconnected() {
        if (committing) {
            world.tally.count(CoverageEvent.COMMIT_IN_DOUBT);
        }
        replayingCommit |= committing;
        committing = false;
        transaction = null;
        // A restart may forget a non-persistent message that was delivered, and its resend would be a second one.
        letters.removeIf(letter -> !letter.message.persistent());
        if (chance.oneIn(3)) {
            forget();
        }
    }

    @Override
    public boolean isDone() {
        return letters.isEmpty() && transaction == null;
    }
}
