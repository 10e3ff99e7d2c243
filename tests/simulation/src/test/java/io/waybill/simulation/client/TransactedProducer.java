package io.waybill.simulation.client;

import io.waybill.core.engine.Confirm;
import io.waybill.core.engine.Refusal;
import io.waybill.core.engine.Transaction;
import io.waybill.simulation.chance.Event;
import io.waybill.simulation.history.Commit;
import io.waybill.simulation.history.Letter;
import java.util.ArrayList;
import java.util.List;

/** Sends in transactions. One that a break leaves open or in doubt is mostly replayed, as a failover client does. */
public final class TransactedProducer extends Application {

    private final Pen pen;
    private final int usualSize;
    private final List<Letter> letters = new ArrayList<>();
    private Transaction transaction;
    private boolean committing;
    private boolean replayingCommit;

    public TransactedProducer(World world, String name) {
        super(world, name);
        this.pen = new Pen(world, name);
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
            Letter letter = pen.write(world.anyDestination());
            letters.add(letter);
            send(letter);
        } else if (chance.oneIn(6)) {
            transaction.rollBack();
            world.tally.count(Event.ROLLBACK);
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

    private void send(Letter letter) {
        pen.send(socket.client, letter, transaction, Confirm.ONLY_IF_REFUSED, refusal -> {});
    }

    private void commit() {
        Socket sentOn = socket;
        Commit commit = history.committing(letters, List.of());
        committing = true;
        transaction.commit(refusal -> {
            history.answered(commit, refusal == null);
            world.tally.count(refusal == null ? Event.COMMIT_CONFIRMED : Event.ROLLBACK);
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
            world.tally.count(Event.COMMIT_IN_DOUBT);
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
