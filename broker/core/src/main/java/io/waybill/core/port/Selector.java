package io.waybill.core.port;

import io.waybill.core.message.Message;
import org.jspecify.annotations.Nullable;

/** A compiled message selector. */
@FunctionalInterface
public interface Selector {

    /** Never throws: a message on which the expression has no value does not match. */
    boolean matches(Message message, int redeliveries);

    /** About what it takes on the heap. */
    default long heapBytes() {
        return 0;
    }

    /** The correlation id that every match has, if the selector names one. */
    default @Nullable String correlationId() {
        return null;
    }
}
