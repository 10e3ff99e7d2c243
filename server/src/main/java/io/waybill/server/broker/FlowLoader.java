package io.waybill.server.broker;

import io.waybill.config.ConfigException;
import io.waybill.config.FlowSettings;
import io.waybill.core.engine.Engine;
import io.waybill.http.flow.Flows;
import io.waybill.security.Security;
import io.waybill.store.disk.Disk;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** Starts the flows module, which with Camel is a {@link Library}, for a broker that has flows or mediations. */
final class FlowLoader {
    private static final String RUNTIME = "io.waybill.flows.FlowRuntime";
    private static final String STATE_FOLDER = "flows";

    private FlowLoader() {}

    /** A fault of the configuration is the cause of the exception. */
    static Flows start(
            FlowSettings settings, Engine engine, EngineThread engineThread, Security security, Volume volume)
            throws IOException {
        if (settings.isEmpty()) {
            return Flows.NONE;
        }
        try {
            return (Flows) Library.load("flows", RUNTIME)
                    .getMethod(
                            "start",
                            FlowSettings.class,
                            Engine.class,
                            Executor.class,
                            CompletionStage.class,
                            Security.class,
                            Disk.class)
                    .invoke(
                            null,
                            settings,
                            engine,
                            engineThread,
                            engineThread.halted(),
                            security,
                            volume.folder(STATE_FOLDER));
        } catch (InvocationTargetException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            throw new IOException(
                    cause instanceof ConfigException ? cause.getMessage() : "the flows cannot start: " + cause, cause);
        } catch (ReflectiveOperationException e) {
            throw new IOException("flows and mediations need waybill-flows, on the class path or in lib/flows", e);
        }
    }
}
