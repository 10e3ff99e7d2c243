package io.waybill.core.engine.api;

import io.waybill.core.engine.Engine;
import org.jspecify.annotations.Nullable;

/** The answer to a request. It comes during a later {@link Engine#turn}, and never once the client has crashed. */
@FunctionalInterface
public interface Reply {

    /** {@code refusal} is null on success. */
    void answer(@Nullable Refusal refusal);
}
