package io.waybill.core.engine.api;

/**
 * Whom work on the engine's thread is done for: a connection, a bridge's link, an HTTP request or a flow. What its own
 * code throws ends only that owner. An error, and an exception that has interrupted the engine, are thrown on.
 */
@FunctionalInterface
public interface TaskOwner {

    /** Whatever is thrown is thrown on. */
    TaskOwner NONE = cause -> {
        throw cause;
    };

    /** It can come in the middle of a decision, so it must leave any call to the engine to a later task. */
    void failed(RuntimeException cause);

    default void run(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException e) {
            contain(e);
        }
    }

    /** Call it from the method that has caught the exception. */
    default void contain(RuntimeException caught) {
        if (UnwoundFrames.interruptedTheEngine(caught)) {
            throw caught;
        }
        failed(caught);
    }
}
