package io.waybill.stomp.codec;

import io.waybill.core.message.Message;
import org.jspecify.annotations.Nullable;

/** What an advisory reports is kept in another protocol's format, so its STOMP body has to come from outside. */
@FunctionalInterface
public interface AdvisoryBodies {
    /** Null if the message is not an advisory. Any thread may call. */
    byte @Nullable [] json(Message message);
}
