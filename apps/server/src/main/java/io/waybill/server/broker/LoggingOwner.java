package io.waybill.server.broker;

import io.waybill.core.engine.api.TaskOwner;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Owns work that has no connection to close, such as the trace's. Only the engine's thread may call it. */
final class LoggingOwner implements TaskOwner {

    private static final Logger LOG = LoggerFactory.getLogger(LoggingOwner.class);

    private final String part;
    /** A listener may throw for every message, so each place in the code is logged once. */
    private final Set<List<StackTraceElement>> logged = new HashSet<>();

    LoggingOwner(String part) {
        this.part = part;
    }

    @Override
    public void failed(RuntimeException cause) {
        if (logged.add(List.of(cause.getStackTrace()))) {
            LOG.error("Internal error in {}; the broker goes on", part, cause);
        }
    }
}
