package io.waybill.server.cli.migrate;

import io.waybill.openwire.session.MigrationImport;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.TransactionId;
import org.jspecify.annotations.Nullable;

/**
 * Passes each message that Classic dispatches straight into an open transaction on Waybill, so that no body waits here.
 * The next batch fills while one is being committed.
 */
final class BatchForwarder {

    static final int BATCH_MESSAGES = 500;
    private static final long MAX_FILL_MS = 50;

    /**
     * Consecutive messages that are sent to Waybill and not yet committed.
     *
     * @param first Classic's id, as {@code last} is
     * @param caughtUp whether one of them reached Classic after the hand-over began
     */
    record Batch(TransactionId transaction, MessageId first, MessageId last, int messages, boolean caughtUp) {}

    private final MigrationConnection waybill;
    private final MigrationSource source;
    private final MigrationIds ids;

    private @Nullable Batch filling;
    private @Nullable MigrationException failure;
    private boolean ended;
    /** By Classic's clock. */
    private long beganAtMs;

    BatchForwarder(MigrationConnection waybill, MigrationSource source) {
        this.waybill = waybill;
        this.source = source;
        this.ids = new MigrationIds(source);
    }

    synchronized void pass(MessageDispatch dispatch) {
        Message message = dispatch.getMessage();
        if (message == null || ended || failure != null) {
            return;
        }
        MessageId old = message.getMessageId();
        boolean late = isLate(message);
        try {
            Batch batch = filling == null
                    ? new Batch(waybill.begin(), old, old, 1, late)
                    : new Batch(
                            filling.transaction, filling.first, old, filling.messages + 1, filling.caughtUp || late);
            filling = batch;
            message.setMessageId(ids.of(message));
            message.setTransactionId(batch.transaction);
            if (source.isQueue() && MigrationIds.isDeadLetter(message) && !wasSentBack(message)) {
                message.setProperty(
                        MigrationImport.DEAD_LETTER_OF,
                        message.getOriginalDestination().getQualifiedName());
            }
            if (source.isQueue()) {
                // Older versions leave a virtual topic's name on its queues' copies.
                message.setDestination(source.address());
            }
            // The hops that it made in the old network must not count against it in the new one.
            message.setBrokerPath(null);
            waybill.tell(message);
        } catch (MigrationException e) {
            failure = new MigrationException(e.getMessage() + ", at " + old + " of " + source);
        } catch (IOException | RuntimeException e) {
            failure = new MigrationException.Refused("the message " + old + " cannot be read: " + e);
        }
        if (failure != null || (filling != null && filling.messages == BATCH_MESSAGES)) {
            notifyAll();
        }
    }

    /** Classic leaves a dead letter's properties on it when an operator retries or moves it. */
    private boolean wasSentBack(Message message) {
        ActiveMQDestination origin = message.getOriginalDestination();
        return origin.equals(source.address()) || origin.getPhysicalName().contains("DLQ");
    }

    private boolean isLate(Message message) {
        if (beganAtMs == 0) {
            beganAtMs = message.getBrokerOutTime();
        }
        return beganAtMs < message.getBrokerInTime() && message.getBrokerInTime() <= message.getBrokerOutTime();
    }

    /** Waits a moment for a full batch, and takes what there is. The caller must commit it before the next. */
    synchronized @Nullable Batch take() throws MigrationException, InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(MAX_FILL_MS);
        while (failure == null
                && (filling == null || filling.messages < BATCH_MESSAGES)
                && System.nanoTime() < deadline) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        if (failure != null) {
            throw failure;
        }
        Batch taken = filling;
        filling = null;
        return taken;
    }

    /** Takes back from Waybill what was not taken. */
    synchronized void end() throws MigrationException {
        ended = true;
        if (filling != null) {
            waybill.rollBack(filling.transaction);
            filling = null;
        }
    }
}
