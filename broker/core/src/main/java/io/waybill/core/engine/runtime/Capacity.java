package io.waybill.core.engine.runtime;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.policy.LimitPolicy;
import io.waybill.core.policy.Overflow;
import io.waybill.core.port.SegmentStore;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BacklogKind;
import io.waybill.core.state.Totals;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Says whether there is room for more. Something larger than a limit is let in when nothing else is held. */
public final class Capacity {

    /** The limits that a send can meet, named as in the configuration. */
    public enum Limit {
        MEMORY("its memory-limit"),
        DISK("its disk-limit"),
        BROKER_DISK("the broker's disk limit");

        private final String description;

        Limit(String description) {
            this.description = description;
        }
    }

    /** What the records of refused sends may take from the store's reserve, which is for draining. */
    private static final long MAX_REFUSAL_BYTES = 128 << 10;

    private final Totals totals;
    private final long brokerDiskBytes;
    private final SegmentStore store;
    private final Journal journal;
    private long refusalBytes;

    Capacity(Totals totals, long brokerDiskBytes, SegmentStore store, Journal journal) {
        this.totals = totals;
        this.brokerDiskBytes = brokerDiskBytes;
        this.store = store;
        this.journal = journal;
    }

    /** Whether the disk itself is too full, which no overflow policy can help with. */
    public boolean isDiskFullFor(long size) {
        return diskRoomBytes() < size;
    }

    public long diskRoomBytes() {
        return store.roomBytes() - journal.uncommittedBytes();
    }

    public void checkDiskHasRoomFor(int size) throws Refusal {
        if (isDiskFullFor(size)) {
            throw new Refusal(
                    Refusal.Kind.NO_ROOM,
                    "The broker's disk is full. Sends are refused until messages are consumed or space is freed");
        }
        refusalBytes = 0;
    }

    /** Whether the log may say that the full disk turned this away. The allowance is renewed once a send fits again. */
    public boolean mayRecordRefusalOf(Message message) {
        MessageId id = message.id();
        long bytes = (long) message.withoutBody().size()
                + id.producer().length()
                + Objects.toString(id.text(), "").length()
                + message.destination().name().length()
                + Objects.toString(message.replyTo(), "").length();
        boolean fits = bytes <= MAX_REFUSAL_BYTES - refusalBytes;
        refusalBytes += fits ? bytes : 0;
        return fits;
    }

    /** The limit that this many more bytes would pass, on top of what the sender's transaction has staged. */
    public @Nullable Limit reached(
            Backlog target, LimitPolicy limits, boolean durable, boolean onDisk, long staged, long bytes) {
        if (target.kind() == BacklogKind.HISTORY) {
            return null; // Its retention bounds it.
        }
        if (exceeds(target.bytes(durable) + staged, bytes, limitBytes(limits, durable))) {
            return durable ? Limit.DISK : Limit.MEMORY;
        }
        return onDisk && exceeds(totals.diskBytes() + staged, bytes, brokerDiskBytes) ? Limit.BROKER_DISK : null;
    }

    /** The limit at which a commit that adds this much must wait. */
    public @Nullable Limit blocking(
            Backlog target, LimitPolicy limits, long durableBytes, long volatileBytes, boolean heedBrokerLimit) {
        if (limits.overflow() != Overflow.BLOCK) {
            return null;
        }
        Limit limit = durableBytes > 0 ? reached(target, limits, true, heedBrokerLimit, 0, durableBytes) : null;
        return limit == null && volatileBytes > 0 ? reached(target, limits, false, false, 0, volatileBytes) : limit;
    }

    public String explain(Backlog target, LimitPolicy limits, Limit limit) {
        long bytes = limit == Limit.BROKER_DISK ? brokerDiskBytes : limitBytes(limits, limit == Limit.DISK);
        return target.definition() + " is full: it has reached " + limit.description + " of " + bytes + " bytes";
    }

    private static long limitBytes(LimitPolicy limits, boolean durable) {
        return durable ? limits.diskBytes() : limits.memoryBytes();
    }

    private static boolean exceeds(long held, long more, long limit) {
        return held > 0 && more > limit - held;
    }
}
