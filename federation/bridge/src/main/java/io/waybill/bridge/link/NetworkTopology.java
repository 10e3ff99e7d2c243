package io.waybill.bridge.link;

import io.waybill.core.message.Destination;
import java.util.List;

/** What one bridge needs to know of the broker's others. */
public interface NetworkTopology {

    /** The brokers through which news of a temporary destination has come. Empty for one of this broker's own. */
    List<String> pathOf(Destination temporary);

    /** Returns false if another bridge has brought it already. */
    boolean adopt(Destination temporary, List<String> path);

    void release(Destination temporary);

    /** A peer recalls this queue's messages, and some of them may have been transferred further. */
    void wantedBack(Destination queue);

    /** Whether a bridge of its own takes this topic straight to a broker that cannot tell a duplicate. */
    boolean goesStraightToClassic(String brokerId, Destination topic);
}
