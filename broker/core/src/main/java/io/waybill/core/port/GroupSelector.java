package io.waybill.core.port;

import io.waybill.core.message.Destination;
import java.util.function.LongPredicate;

/** A selector that looks only at a message's group, so that a queue can judge its messages without reading them. */
public interface GroupSelector extends Selector {

    /** The keys of the groups that match on that queue. It is asked again whenever the queue judges afresh. */
    LongPredicate groupsAt(Destination queue);
}
