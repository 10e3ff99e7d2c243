package io.waybill.core.engine.runtime;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Reply;
import org.jspecify.annotations.Nullable;

/** Something that a client is to be told, once the record it depends on is durable. */
public interface Effect {

    /** That record's sequence, or 0 if it depends on none. */
    long after();

    /** What it has reserved of its connection's window. */
    default int bytes() {
        return 0;
    }

    /** Whether all that it needs has been read. */
    default boolean isLoaded() {
        return true;
    }

    /** One that is cancelled waits for nothing, and is not carried out. */
    default boolean isCancelled() {
        return false;
    }

    void carryOut();

    record Answer(long after, Reply reply, @Nullable Refusal refusal) implements Effect {
        @Override
        public void carryOut() {
            reply.answer(refusal);
        }
    }

    /** Anything else that changes no state, such as a browser's next message. */
    record Tell(long after, int bytes, Runnable telling) implements Effect {
        @Override
        public void carryOut() {
            telling.run();
        }
    }
}
