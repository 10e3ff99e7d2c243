package io.waybill.support.client;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.QueueBrowser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;

/**
 * An old, {@code javax.jms} client in a class loader of its own, presented through the {@code jakarta.jms} interfaces
 * so that one test serves every version. Each exception becomes its namesake. Of the listeners,
 * only a message listener is carried over.
 */
final class JavaxClient {

    private static final String JAVAX = "javax.jms.";
    private static final String JAKARTA = "jakarta.jms.";
    private static final Map<String, JavaxClient> LOADED = new ConcurrentHashMap<>();

    private final ClassLoader loader;

    private JavaxClient(String version) {
        Path clients = Path.of(System.getProperty("e2e.javaxClients"));
        List<URL> jars = new ArrayList<>();
        for (String folder : List.of(version, "common")) {
            try (DirectoryStream<Path> files = Files.newDirectoryStream(clients.resolve(folder))) {
                for (Path jar : files) {
                    jars.add(jar.toUri().toURL());
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        loader = new URLClassLoader(version, jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }

    static JavaxClient of(String version) {
        return LOADED.computeIfAbsent(version, JavaxClient::new);
    }

    /** The client's own object behind one of these, or else the value itself. */
    static Object unwrap(Object value) {
        return value instanceof Proxy && Proxy.getInvocationHandler(value) instanceof Adapter adapter
                ? adapter.target
                : value;
    }

    /** The old client's namesake of that factory class. */
    Object factory(Class<?> type, String url) {
        try {
            return toJakarta(inside(() -> loader.loadClass(type.getName())
                    .getConstructor(String.class)
                    .newInstance(url)));
        } catch (Exception e) {
            throw new IllegalStateException("Cannot load client " + loader.getName(), e);
        }
    }

    /** The client finds its transports through the context class loader, which its threads inherit. */
    private Object inside(Callable<Object> call) throws Exception {
        Thread thread = Thread.currentThread();
        ClassLoader outside = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try {
            return call.call();
        } finally {
            thread.setContextClassLoader(outside);
        }
    }

    private Object toJakarta(Object value) throws ClassNotFoundException {
        Set<Class<?>> interfaces = new LinkedHashSet<>();
        collectJakartaInterfaces(value == null ? null : value.getClass(), interfaces);
        if (interfaces.contains(QueueBrowser.class)) {
            interfaces.add(Enumeration.class); // The client's browser is its own enumeration.
        }
        return interfaces.isEmpty()
                ? value
                : Proxy.newProxyInstance(
                        getClass().getClassLoader(), interfaces.toArray(Class<?>[]::new), new Adapter(value));
    }

    private static void collectJakartaInterfaces(Class<?> type, Set<Class<?>> found) throws ClassNotFoundException {
        if (type == null) {
            return;
        }
        if (type.isInterface() && type.getName().startsWith(JAVAX)) {
            found.add(namesake(type));
        }
        collectJakartaInterfaces(type.getSuperclass(), found);
        for (Class<?> parent : type.getInterfaces()) {
            collectJakartaInterfaces(parent, found);
        }
    }

    private static Throwable toJakartaException(Throwable thrown) throws ReflectiveOperationException {
        for (Class<?> type = thrown.getClass(); type != null; type = type.getSuperclass()) {
            if (type.getName().startsWith(JAVAX)) {
                return namesake(type)
                        .asSubclass(JMSException.class)
                        .getConstructor(String.class)
                        .newInstance(thrown.getMessage())
                        .initCause(thrown);
            }
        }
        return thrown;
    }

    private static Class<?> namesake(Class<?> javaxType) throws ClassNotFoundException {
        return Class.forName(javaxType.getName().replace(JAVAX, JAKARTA));
    }

    private final class Adapter implements InvocationHandler {

        private final Object target;

        Adapter(Object target) {
            this.target = target;
        }

        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
            Class<?>[] types = method.getParameterTypes();
            Object[] values = new Object[types.length];
            for (int i = 0; i < types.length; i++) {
                types[i] = toJavaxType(types[i]);
                values[i] = toJavax(arguments[i]);
            }
            Method javaxMethod = target.getClass().getMethod(method.getName(), types);
            try {
                return toJakarta(inside(() -> javaxMethod.invoke(target, values)));
            } catch (InvocationTargetException e) {
                throw toJakartaException(e.getCause());
            }
        }

        private Class<?> toJavaxType(Class<?> type) throws ClassNotFoundException {
            String name = type.getName();
            return name.startsWith(JAKARTA) ? loader.loadClass(name.replace(JAKARTA, JAVAX)) : type;
        }

        private Object toJavax(Object value) throws ClassNotFoundException {
            if (value instanceof Proxy || !(value instanceof MessageListener listener)) {
                return unwrap(value);
            }
            Class<?>[] type = {toJavaxType(MessageListener.class)};
            return Proxy.newProxyInstance(loader, type, (proxy, method, arguments) -> {
                if (method.getDeclaringClass() == Object.class) {
                    return method.invoke(listener, arguments);
                }
                listener.onMessage((Message) toJakarta(arguments[0]));
                return null;
            });
        }
    }
}
