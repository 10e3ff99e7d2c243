package io.waybill.server.cli.migrate;

import io.waybill.server.cli.migrate.BatchForwarder.Batch;
import java.time.Duration;
import java.util.function.IntConsumer;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.TransactionId;

/**
 * Empties one source. A batch is committed on Waybill first and on Classic second, so a kill can only leave it on both,
 * and {@link MigrationIds} makes Waybill recognise it when it comes again.
 */
final class SourceDrainer {

    private static final int PREFETCH = 2 * BatchForwarder.BATCH_MESSAGES;
    /** A subscription cannot be browsed, so it counts as empty once Classic has sent nothing for this long. */
    private static final Duration SUBSCRIPTION_QUIET = Duration.ofMillis(500);

    private static final Duration WITHHELD_LIMIT = Duration.ofSeconds(15);

    private final MigrationConnection classic;
    private final MigrationConnection waybill;
    private final MigrationSource source;
    private final IntConsumer moved;

    /** @param moved is told the size of each batch that has left Classic */
    SourceDrainer(MigrationConnection classic, MigrationConnection waybill, MigrationSource source, IntConsumer moved) {
        this.classic = classic;
        this.waybill = waybill;
        this.source = source;
        this.moved = moved;
    }

    /** Returns once the source is empty, or has only what came in meanwhile. */
    void run() throws MigrationException, InterruptedException {
        if (source.isQueue() && MessageCounter.isEmpty(classic, source)) {
            return;
        }
        BatchForwarder forwarder = new BatchForwarder(waybill, source);
        ConsumerInfo info = source.consumer(PREFETCH);
        if (source.isQueue()) {
            // An application that connects now gets nothing, and so cannot take what Waybill already has.
            info.setExclusive(true);
            info.setPriority(Byte.MAX_VALUE);
        }
        ConsumerId consumer = classic.subscribe(info, forwarder::pass);
        MigrationException.Refused refusal = null;
        try {
            commitBatches(forwarder, consumer);
        } catch (MigrationException.Refused e) {
            refusal = e;
        }
        forwarder.end();
        classic.release(consumer);
        if (refusal != null) {
            throw refusal;
        }
    }

    private void commitBatches(BatchForwarder forwarder, ConsumerId consumer)
            throws MigrationException, InterruptedException {
        long heardAtNs = System.nanoTime();
        while (true) {
            Batch batch = forwarder.take();
            if (batch != null) {
                waybill.commit(batch.transaction());
                acknowledge(consumer, batch);
                moved.accept(batch.messages());
                heardAtNs = System.nanoTime();
            }
            if (batch == null ? isEmpty(Duration.ofNanos(System.nanoTime() - heardAtNs)) : batch.caughtUp()) {
                return;
            }
        }
    }

    private boolean isEmpty(Duration quiet) throws MigrationException, InterruptedException {
        classic.checkAlive();
        if (!source.isQueue()) {
            return quiet.compareTo(SUBSCRIPTION_QUIET) > 0;
        }
        if (MessageCounter.isEmpty(classic, source)) {
            return true;
        }
        if (quiet.compareTo(WITHHELD_LIMIT) > 0) {
            throw new MigrationException.Refused("Classic has messages on it that it does not hand out: "
                    + "another consumer or a transaction holds them, or the queue is paused");
        }
        return false;
    }

    /** In a transaction, Classic syncs its disk once for the batch and says when it has. */
    private void acknowledge(ConsumerId consumer, Batch batch) throws MigrationException {
        TransactionId transaction = classic.begin();
        MessageAck ack = new MessageAck();
        ack.setAckType(MessageAck.STANDARD_ACK_TYPE);
        ack.setConsumerId(consumer);
        ack.setDestination(source.address());
        ack.setFirstMessageId(batch.first());
        ack.setLastMessageId(batch.last());
        ack.setMessageCount(batch.messages());
        ack.setTransactionId(transaction);
        classic.ask(ack);
        classic.commit(transaction);
    }
}
