package io.waybill.simulation.process;

import io.waybill.core.message.Message;
import io.waybill.core.policy.Budgets;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.port.CommitLog;
import io.waybill.core.port.SegmentStore;
import io.waybill.openwire.codec.PeerFrame;
import io.waybill.store.disk.Disk;

/** A planted bug. It wraps one of the broker's own interfaces, so that the product needs no hook for it. */
public interface PlantedBug {

    PlantedBug NONE = new PlantedBug() {};

    default DestinationPolicy policy(DestinationPolicy configured) {
        return configured;
    }

    default Budgets budgets(Budgets configured) {
        return configured;
    }

    default Disk disk(Disk real) {
        return real;
    }

    default CommitLog log(CommitLog real) {
        return real;
    }

    default SegmentStore store(SegmentStore real) {
        return real;
    }

    /** What the engine gets in place of a message that a client sends. */
    default Message message(Message sent) {
        return sent;
    }

    /** What a bridge gets in place of a frame that its peer sends. */
    default PeerFrame frame(PeerFrame sent) {
        return sent;
    }
}
