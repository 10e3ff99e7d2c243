package io.waybill.core.engine.queue;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.state.Backlog;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Which messages one consumer may be given. */
public interface ConsumerFilter {

    boolean selects(Message message, int redeliveries);

    /** For a message that a backlog holds. */
    boolean selects(Backlog holder, long position, Message message);

    /** All but the consumer's own selector. */
    boolean mayHave(Message message, int redeliveries);

    /** Whether the messages of such a backlog have to be read and judged before the consumer gets them. */
    boolean choosesAt(Destination destination, DestinationPolicy policy);

    /** Null unless a message's group is all that decides at that destination. */
    @Nullable
    LongPredicate groupsAt(Destination destination);

    /** What every message that it selects has, or null. */
    @Nullable
    String correlationId();
}
