package io.waybill.core.engine.api;

import java.util.Objects;
import java.util.stream.Stream;

/**
 * Tells from the frames between a throw and its catch whether the engine was left half way through a change. That costs
 * nothing until something is thrown, and no entry to the engine can forget to take part. In doubt, the answer is yes.
 */
final class UnwoundFrames {

    private enum Code {
        /** It changes the engine's state. */
        ENGINE,
        /** A protocol, or any other module around the engine. */
        OUTSIDE,
        /** Libraries and the core's values, whose exceptions are their caller's. */
        SHARED
    }

    private UnwoundFrames() {}

    /** Call it while the method that has caught the exception is still running. */
    static boolean interruptedTheEngine(RuntimeException caught) {
        StackTraceElement[] here = new Throwable().getStackTrace();
        if (!(caught instanceof InvalidCall) && !isConfined(caught.getStackTrace(), here)) {
            return true;
        }
        // The caller may have wrapped what the engine threw. The limit is for a chain that is a ring.
        return Stream.iterate(caught.getCause(), Objects::nonNull, Throwable::getCause)
                .limit(100)
                .filter(cause -> !(cause instanceof InvalidCall))
                .map(Throwable::getStackTrace)
                .anyMatch(frames -> sharedDepth(frames, here) > 0 && !isConfined(frames, here));
    }

    /** Whether outside code threw it, and none has called the engine since the catcher. */
    private static boolean isConfined(StackTraceElement[] thrown, StackTraceElement[] here) {
        int shared = sharedDepth(thrown, here);
        if (shared == 0) {
            // The trace is missing, was cut short, or is another thread's.
            return false;
        }
        // From the throw outwards, there must be outside code, and then at most the engine that has called it.
        boolean seenOutside = false;
        boolean seenEngine = false;
        for (int i = 0; i < thrown.length; i++) {
            Code code = codeOf(thrown[i]);
            if (code == Code.OUTSIDE && seenEngine) {
                return false;
            }
            seenOutside |= code == Code.OUTSIDE;
            seenEngine |= code == Code.ENGINE;
            if (code != Code.SHARED && i >= thrown.length - shared) {
                break;
            }
        }
        return seenOutside;
    }

    /** How many of the outermost frames are of the same methods. The innermost of those has caught the exception. */
    private static int sharedDepth(StackTraceElement[] thrown, StackTraceElement[] here) {
        int depth = 0;
        while (depth < Math.min(thrown.length, here.length)) {
            StackTraceElement one = thrown[thrown.length - 1 - depth];
            StackTraceElement other = here[here.length - 1 - depth];
            if (!one.getClassName().equals(other.getClassName())
                    || !one.getMethodName().equals(other.getMethodName())) {
                break;
            }
            depth++;
        }
        return depth;
    }

    private static Code codeOf(StackTraceElement frame) {
        String name = frame.getClassName();
        if (name.startsWith("io.waybill.core.state.")
                || (name.startsWith("io.waybill.core.engine.") && !name.startsWith("io.waybill.core.engine.api."))) {
            return Code.ENGINE;
        }
        return name.startsWith("io.waybill.") && !name.startsWith("io.waybill.core.") ? Code.OUTSIDE : Code.SHARED;
    }
}
