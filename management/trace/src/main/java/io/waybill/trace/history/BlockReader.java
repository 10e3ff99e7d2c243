package io.waybill.trace.history;

import io.waybill.core.message.Destination;
import io.waybill.core.message.MessageId;
import io.waybill.core.record.Reason;
import io.waybill.store.format.BinaryReader;
import io.waybill.trace.fact.Actor;
import io.waybill.trace.fact.BacklogRef;
import io.waybill.trace.fact.Fact;
import io.waybill.trace.fact.Lineage;
import io.waybill.trace.fact.RecordStamp;
import io.waybill.trace.fact.TracedHeaders;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decodes what {@link BlockWriter} wrote. */
final class BlockReader {

    private static final Reason[] REASONS = Reason.values();
    private static final Fact.Step.Kind[] STEP_KINDS = Fact.Step.Kind.values();

    record Block(List<Fact> facts, long untilSequence) {}

    private final BinaryReader in;
    private final HistoryFrameReader file;
    private long sequence;
    private long timeMs;

    private BlockReader(BinaryReader in, HistoryFrameReader file) {
        this.in = in;
        this.file = file;
    }

    /** The frame's type has been read already. */
    static Block read(BinaryReader frame, HistoryFrameReader file) throws IOException {
        BlockReader reader = new BlockReader(frame, file);
        List<Fact> facts = new ArrayList<>();
        for (int type = frame.integer(); type != BlockWriter.END; type = frame.integer()) {
            facts.add(reader.fact(type, reader.stamp()));
        }
        return new Block(facts, frame.number());
    }

    private Fact fact(int type, RecordStamp stamp) throws IOException {
        return switch (type) {
            case BlockWriter.ARRIVAL, BlockWriter.ARRIVAL_WITH_LINEAGE, BlockWriter.ARRIVAL_FROM_PEER ->
                new Fact.Arrival(stamp, headers(), in.flag(), in.flag(), in.number(), backlogs(), lineage(type));
            case BlockWriter.STEP ->
                new Fact.Step(
                        stamp,
                        in.oneOf(STEP_KINDS, Fact.Step.Kind::code),
                        name(BacklogRef.class),
                        in.numbers(),
                        result());
            case BlockWriter.TRANSACTION_END -> new Fact.TransactionEnd(stamp, in.number(), in.flag());
            case BlockWriter.PREPARATION -> new Fact.Preparation(stamp, in.number(), in.text());
            case BlockWriter.DELETION -> new Fact.Deletion(stamp, name(BacklogRef.class));
            case BlockWriter.REPLAY -> new Fact.Replay(stamp, name(BacklogRef.class), name(BacklogRef.class));
            case BlockWriter.GAP -> new Fact.Gap(stamp, in.number());
            case BlockWriter.RESTART -> new Fact.Restart(stamp);
            default -> throw new IllegalArgumentException("fact type " + type + " is unknown");
        };
    }

    private RecordStamp stamp() throws IOException {
        sequence += in.number();
        timeMs += in.signed();
        return new RecordStamp(sequence, timeMs, name(Actor.class), in.oneOf(REASONS, Reason::code));
    }

    private Lineage lineage(int type) throws IOException {
        if (type == BlockWriter.ARRIVAL) {
            return Lineage.NONE;
        }
        return new Lineage(
                in.number(),
                optionalName(),
                optionalName(),
                optionalName(),
                type == BlockWriter.ARRIVAL_FROM_PEER ? name(String.class) : null);
    }

    private @Nullable String optionalName() throws IOException {
        String name = name(String.class);
        return name.isEmpty() ? null : name;
    }

    private TracedHeaders headers() throws IOException {
        MessageId id = new MessageId(name(String.class), in.signed(), in.optionalText());
        return new TracedHeaders(id, name(Destination.class), in.optionalText(), in.optionalText(), properties());
    }

    private List<TracedHeaders.Property> properties() throws IOException {
        TracedHeaders.Property[] properties = new TracedHeaders.Property[in.count()];
        for (int i = 0; i < properties.length; i++) {
            properties[i] = new TracedHeaders.Property(name(String.class), in.text());
        }
        return List.of(properties);
    }

    private List<BacklogRef> backlogs() throws IOException {
        BacklogRef[] backlogs = new BacklogRef[in.count()];
        for (int i = 0; i < backlogs.length; i++) {
            backlogs[i] = name(BacklogRef.class);
        }
        return List.of(backlogs);
    }

    private Fact.StepResult result() throws IOException {
        return in.flag()
                ? new Fact.StepResult(
                        in.integer(), in.number(), in.flag() ? name(BacklogRef.class) : null, in.optionalText())
                : Fact.StepResult.NONE;
    }

    private <T> T name(Class<T> type) throws IOException {
        Object name = file.nameAt(in.number());
        if (!type.isInstance(name)) {
            throw new IllegalArgumentException("a fact refers to the wrong kind of name");
        }
        return type.cast(name);
    }
}
