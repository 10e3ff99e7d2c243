package io.waybill.core.port;

import io.waybill.core.message.Message;

/** A compiled message selector. */
@FunctionalInterface
public interface Selector {

    /** Never throws: a message on which the expression has no value does not match. */
    boolean matches(Message message, int redeliveries);
}
