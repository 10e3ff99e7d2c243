package io.waybill.core.state;

import io.waybill.core.message.Destination;
import io.waybill.core.record.BacklogDefinition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The hard state as of one record, for a checkpoint. It says which records still matter, which is all that the store
 * needs to know in order to forget the others.
 */
public record Snapshot(Tables tables, List<Section> sections) {

    /** Everything but the entries, which are too many for the heap. */
    public record Tables(
            long sequence,
            String brokerId,
            int lastBacklogId,
            List<BacklogImage> backlogs,
            List<DestinationImage> destinations,
            List<String> stoppedFlows,
            List<ProducerImage> producers,
            List<TransactionImage> transactions,
            List<Transfer> transfers) {}

    public record BacklogImage(
            int id,
            BacklogDefinition definition,
            long nextPosition,
            long horizon,
            long arrived,
            List<Ledger.Line> left) {}

    public record DestinationImage(
            Destination destination, boolean sendPaused, boolean receivePaused, long arrived, List<Ledger.Line> left) {}

    /** {@code runs} holds the first and last number of each run of sequence numbers seen. */
    public record ProducerImage(String producer, long[] runs) {}

    /** {@code branch} is null until it is prepared. */
    public record TransactionImage(
            long id, List<ProducerImage> ids, @Nullable Branch branch) {}

    /** The entries of a backlog or, if {@code transaction} is not 0, those that it will place there. */
    public record Section(long transaction, int backlog, List<FrozenBlock> blocks) {

        public void forEach(EntryVisitor visitor) {
            blocks.forEach(block -> block.forEach(visitor));
        }
    }

    @FunctionalInterface
    public interface EntryVisitor {
        void visit(long position, Entry entry);
    }
}
