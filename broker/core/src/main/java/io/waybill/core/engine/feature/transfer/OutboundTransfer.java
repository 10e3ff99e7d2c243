package io.waybill.core.engine.feature.transfer;

import io.waybill.core.engine.queue.Hold;
import io.waybill.core.message.Destination;
import io.waybill.core.state.Transfer;

/** A queue's message that another broker has been given. It keeps its place and holds its group until it is decided. */
public final class OutboundTransfer {

    private final Transfer transfer;
    final Hold hold;
    private boolean open = true;

    OutboundTransfer(Transfer transfer, Hold hold) {
        this.transfer = transfer;
        this.hold = hold;
    }

    /** Positive, and never used twice on this broker. */
    public long number() {
        return transfer.number();
    }

    public Destination destination() {
        return transfer.destination();
    }

    public long groupKey() {
        return transfer.groupKey();
    }

    long position() {
        return transfer.position();
    }

    /** The caller ends the hold, or gives it back. */
    Hold close() {
        open = false;
        return hold;
    }

    public boolean isOpen() {
        return open;
    }

    /** The other broker has stored it, so operators now see it there and not here. A restart forgets this. */
    public void arrived() {
        if (open) {
            hold.markAway();
        }
    }

    /** Its group no longer waits for it. It stays open, so it can still be recalled. A restart forgets this. */
    public void releaseGroup() {
        if (open) {
            hold.releaseGroup();
        }
    }

    public boolean hasArrived() {
        return hold.isAway();
    }
}
