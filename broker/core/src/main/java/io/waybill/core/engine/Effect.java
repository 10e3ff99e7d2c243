package io.waybill.core.engine;

import org.jspecify.annotations.Nullable;

/** Something that a client is to be told, once the record it depends on is durable. */
sealed interface Effect {

    /** That record's sequence, or 0 if it depends on none. */
    long after();

    record Answer(long after, Reply reply, @Nullable Refusal refusal) implements Effect {}

    record Deliver(long after, Delivery delivery) implements Effect {}

    record Disconnect(long after, String reason) implements Effect {}

    /** Anything that changes no state, such as a browser's next message. {@code bytes} counts against the window. */
    record Tell(long after, int bytes, Runnable telling) implements Effect {}
}
