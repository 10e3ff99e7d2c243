package io.waybill.server.broker;

import io.waybill.config.ConfigException;
import io.waybill.config.FlowSettings;
import io.waybill.core.engine.Engine;
import io.waybill.http.flow.Flows;
import io.waybill.security.Security;
import io.waybill.store.disk.Disk;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;

/**
 * Loads the flows module for a broker that has flows or mediations. It and Camel are kept off the class path, in {@code
 * lib/flows}, since every jar there makes every start slower.
 */
final class FlowLoader {
    private static final String RUNTIME = "io.waybill.flows.FlowRuntime";
    private static final String STATE_FOLDER = "flows";

    private FlowLoader() {}

    /** A fault of the configuration is the cause of the exception. */
    static Flows start(FlowSettings settings, Engine engine, Executor engineThread, Security security, Volume volume)
            throws IOException {
        if (settings.isEmpty()) {
            return Flows.NONE;
        }
        try {
            return (Flows) runtime()
                    .getMethod("start", FlowSettings.class, Engine.class, Executor.class, Security.class, Disk.class)
                    .invoke(null, settings, engine, engineThread, security, volume.folder(STATE_FOLDER));
        } catch (InvocationTargetException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            throw new IOException(
                    cause instanceof ConfigException ? cause.getMessage() : "the flows cannot start: " + cause, cause);
        } catch (ReflectiveOperationException | URISyntaxException e) {
            throw new IOException("flows and mediations need waybill-flows, on the class path or in lib/flows", e);
        }
    }

    /** An application that embeds the broker has the module on its class path. */
    private static Class<?> runtime() throws ClassNotFoundException, URISyntaxException, IOException {
        ClassLoader own = FlowLoader.class.getClassLoader();
        Path folder = Path.of(FlowLoader.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI())
                .resolveSibling("lib/flows");
        List<URL> jars = new ArrayList<>();
        if (Files.isDirectory(folder)) {
            try (DirectoryStream<Path> found = Files.newDirectoryStream(folder, "*.jar")) {
                for (Path jar : found) {
                    jars.add(jar.toUri().toURL());
                }
            }
        }
        return new URLClassLoader("waybill-flows", jars.toArray(URL[]::new), own).loadClass(RUNTIME);
    }
}
