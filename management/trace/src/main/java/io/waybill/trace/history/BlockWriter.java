package io.waybill.trace.history;

import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.BinaryWriter;
import io.waybill.trace.fact.BacklogRef;
import io.waybill.trace.fact.Fact;
import io.waybill.trace.fact.Lineage;
import io.waybill.trace.fact.RecordStamp;
import io.waybill.trace.fact.TracedHeaders;
import java.io.IOException;
import java.util.Objects;
import java.util.function.ToLongFunction;

/**
 * Encodes facts into a block, which ends with the sequence of the first record that it does not stand for. Sequences
 * and times are differences from the fact before. {@link BlockReader} mirrors it, method for method.
 */
final class BlockWriter {

    static final int END = 0;
    static final int ARRIVAL = 1;
    static final int STEP = 2;
    static final int TRANSACTION_END = 3;
    static final int DELETION = 4;
    static final int REPLAY = 5;
    static final int RESTART = 6;
    static final int GAP = 7;
    static final int PREPARATION = 8;
    static final int ARRIVAL_WITH_LINEAGE = 9;
    static final int ARRIVAL_FROM_PEER = 10;

    private final BinaryWriter out = new BinaryWriter();
    private final ToLongFunction<Object> nameOffsets;
    private int frame = out.beginFrame(HistoryFormat.BLOCK);
    private long sequence;
    private long timeMs;

    BlockWriter(ToLongFunction<Object> nameOffsets) {
        this.nameOffsets = nameOffsets;
    }

    int size() {
        return out.size();
    }

    void add(Fact fact) {
        if (fact instanceof Fact.Arrival arrival && arrival.lineage().peer() != null) {
            begin(ARRIVAL_FROM_PEER, fact.stamp());
            arrival(arrival);
            lineage(arrival.lineage());
            name(arrival.lineage().peer());
        } else if (fact instanceof Fact.Arrival arrival) {
            boolean plain = arrival.lineage().equals(Lineage.NONE);
            begin(plain ? ARRIVAL : ARRIVAL_WITH_LINEAGE, fact.stamp());
            arrival(arrival);
            if (!plain) {
                lineage(arrival.lineage());
            }
        } else if (fact instanceof Fact.Step step) {
            begin(STEP, fact.stamp());
            step(step);
        } else if (fact instanceof Fact.TransactionEnd end) {
            begin(TRANSACTION_END, fact.stamp());
            out.number(end.transaction());
            out.flag(end.committed());
        } else if (fact instanceof Fact.Preparation prepared) {
            begin(PREPARATION, fact.stamp());
            out.number(prepared.transaction());
            out.text(prepared.branch());
        } else if (fact instanceof Fact.Deletion deletion) {
            begin(DELETION, fact.stamp());
            name(deletion.backlog());
        } else if (fact instanceof Fact.Replay replay) {
            begin(REPLAY, fact.stamp());
            name(replay.from());
            name(replay.to());
        } else if (fact instanceof Fact.Gap gap) {
            begin(GAP, fact.stamp());
            out.number(gap.fromMs());
        } else {
            begin(RESTART, fact.stamp());
        }
    }

    /** Writes the block, starts the next, and returns how many bytes it wrote. */
    int finish(long untilSequence, int salt, DiskFile file, long offset) throws IOException {
        out.number(END);
        out.number(untilSequence);
        out.endFrame(frame, salt);
        out.writeTo(file, offset);
        int bytes = out.size();
        out.cutTo(0);
        frame = out.beginFrame(HistoryFormat.BLOCK);
        sequence = 0;
        timeMs = 0;
        return bytes;
    }

    private void begin(int type, RecordStamp stamp) {
        out.number(type);
        out.number(stamp.sequence() - sequence);
        out.signed(stamp.timeMs() - timeMs);
        name(stamp.actor());
        out.number(stamp.reason().code());
        sequence = stamp.sequence();
        timeMs = stamp.timeMs();
    }

    private void arrival(Fact.Arrival arrival) {
        headers(arrival.headers());
        out.flag(arrival.placed());
        out.flag(arrival.durable());
        out.number(arrival.transaction());
        out.number(arrival.backlogs().size());
        for (BacklogRef backlog : arrival.backlogs()) {
            name(backlog);
        }
    }

    /** Its words are names, since all parts of a file share them. An empty one stands for none. */
    private void lineage(Lineage lineage) {
        out.number(lineage.parent());
        name(Objects.toString(lineage.step(), ""));
        name(Objects.toString(lineage.source(), ""));
        name(Objects.toString(lineage.path(), ""));
    }

    private void headers(TracedHeaders headers) {
        name(headers.id().producer());
        out.signed(headers.id().sequence());
        out.text(headers.id().text());
        name(headers.destination());
        out.text(headers.correlationId());
        out.text(headers.group());
        out.number(headers.properties().size());
        for (TracedHeaders.Property property : headers.properties()) {
            name(property.name());
            out.text(property.value());
        }
    }

    private void step(Fact.Step step) {
        out.number(step.kind().code());
        name(step.backlog());
        out.numbers(step.messages());
        Fact.StepResult result = step.result();
        boolean hasResult = !result.equals(Fact.StepResult.NONE);
        out.flag(hasResult);
        if (hasResult) {
            out.number(result.deliveries());
            out.number(result.notBeforeMs());
            out.flag(result.to() != null);
            if (result.to() != null) {
                name(result.to());
            }
            out.text(result.cause());
        }
    }

    private void name(Object name) {
        out.number(nameOffsets.applyAsLong(name));
    }
}
