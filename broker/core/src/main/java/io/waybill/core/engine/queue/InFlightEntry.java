package io.waybill.core.engine.queue;

import io.waybill.core.message.MessageId;
import org.jspecify.annotations.Nullable;

/** An entry that is out with a consumer. */
public interface InFlightEntry {

    Dispatcher queue();

    long position();

    Group group();

    /** Names its consumer in the log. */
    long actor();

    /** Null until it has been sent. */
    @Nullable
    MessageId id();

    @Nullable
    String groupName();
}
