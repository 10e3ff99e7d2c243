package io.waybill.server.cli;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

/**
 * Turns SIGTERM and SIGINT into a request to stop. A shutdown hook would not do: after one, the JVM exits with 143 or
 * 130, which service managers count as a failure.
 *
 * <p>The JDK keeps {@code sun.misc.Signal} for this purpose, but naming it in source draws a compiler warning that
 * cannot be suppressed, hence the reflection.
 */
final class StopSignals {

    private StopSignals() {}

    /** Completes with the name of the first signal that arrives. */
    static CompletableFuture<String> listen() {
        CompletableFuture<String> received = new CompletableFuture<>();
        for (String name : List.of("TERM", "INT")) {
            try {
                handle(name, (handler, method, arguments) -> received.complete(String.valueOf(arguments[0])));
            } catch (ReflectiveOperationException e) {
                Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
                LoggerFactory.getLogger(StopSignals.class).warn("SIG{} will not stop the broker cleanly", name, cause);
            }
        }
        return received;
    }

    private static void handle(String name, InvocationHandler action) throws ReflectiveOperationException {
        Class<?> signal = Class.forName("sun.misc.Signal");
        Class<?> handler = Class.forName("sun.misc.SignalHandler");
        Object proxy = Proxy.newProxyInstance(StopSignals.class.getClassLoader(), new Class<?>[] {handler}, action);
        signal.getMethod("handle", signal, handler)
                .invoke(null, signal.getConstructor(String.class).newInstance(name), proxy);
    }
}
