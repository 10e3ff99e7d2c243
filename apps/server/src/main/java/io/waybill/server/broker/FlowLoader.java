package io.waybill.server.broker;

import io.waybill.config.BrokerConfig;
import io.waybill.config.ConfigException;
import io.waybill.config.FlowSettings;
import io.waybill.core.engine.Engine;
import io.waybill.http.flow.Flows;
import io.waybill.security.Security;
import io.waybill.security.login.LoginService;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Starts the flows module, which with Camel is an {@link OptionalModule}, for a broker that has flows or mediations. A fault of
 * the configuration is the cause of any exception.
 */
public final class FlowLoader {
    private static final String RUNTIME = "io.waybill.flows.FlowRuntime";

    private final FlowSettings settings;
    private final Security security;

    /** Each route file as it last loaded. A node falls back on it if the file breaks before the node leads. */
    private final Map<Path, byte[]> lastLoaded = new ConcurrentHashMap<>();

    private volatile boolean checked;

    FlowLoader(FlowSettings settings, Security security) {
        this.settings = settings;
        this.security = security;
    }

    /** Fails as a start with this configuration would over its flows. */
    public static void check(BrokerConfig config) throws IOException {
        if (!config.flows().isEmpty()) {
            Security logins = LoginService.of(config.security());
            try {
                new FlowLoader(config.flows(), logins).check();
            } finally {
                logins.close();
            }
        }
    }

    /** Loads them all, and starts none. */
    void check() throws IOException {
        if (!settings.isEmpty()) {
            call("check", settings, security, lastLoaded);
            checked = true;
        }
    }

    Flows start(Engine engine, EngineThread engineThread) throws IOException {
        if (settings.isEmpty()) {
            return Flows.NONE;
        }
        return (Flows)
                call("start", settings, engine, engineThread, engineThread.halted(), security, lastLoaded, checked);
    }

    private static Object call(String method, Object... arguments) throws IOException {
        try {
            return OptionalModule.call(OptionalModule.load("flows", RUNTIME), method, arguments);
        } catch (InvocationTargetException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            throw new IOException(
                    cause instanceof ConfigException ? cause.getMessage() : "the flows cannot start: " + cause, cause);
        } catch (ReflectiveOperationException e) {
            throw new IOException("flows and mediations need waybill-flows, on the class path or in lib/flows", e);
        }
    }
}
