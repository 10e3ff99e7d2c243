package io.waybill.http;

import io.waybill.core.engine.Operator;
import java.util.function.Consumer;

/** The one way from HTTP into the engine. */
@FunctionalInterface
public interface OperatorExecutor {

    /** Runs the task later on the engine's thread, or never if the engine has stopped. The task must not throw. */
    void execute(Consumer<Operator> task);
}
