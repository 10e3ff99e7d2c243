package io.waybill;

import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Runs a broker around JUnit Jupiter tests, and passes it to any parameter of type {@link Waybill}.
 *
 * <p>On a class or in a static field, the class's tests share one broker. On a method or in an instance field, each
 * test gets its own.
 */
public final class WaybillExtension
        implements BeforeAllCallback, AfterAllCallback, BeforeEachCallback, AfterEachCallback, ParameterResolver {

    /** Not closeable itself, or JUnit's store would have an opinion on when to close it. */
    private record Started(Waybill broker) {}

    private final Waybill.Builder builder;
    private final Namespace namespace = Namespace.create(this);
    private volatile @Nullable Waybill running;

    /** With a broker in memory. */
    public WaybillExtension() {
        this(Waybill.builder());
    }

    public WaybillExtension(Waybill.Builder builder) {
        this.builder = builder;
    }

    /** The broker of the test that is running. */
    public Waybill broker() {
        Waybill broker = running;
        if (broker == null) {
            throw new IllegalStateException("No broker is running. It runs from @BeforeAll to @AfterAll if the"
                    + " extension is in a static field, and otherwise from @BeforeEach to @AfterEach");
        }
        return broker;
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        startUnlessShared(context);
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        startUnlessShared(context);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        closeIfOwn(context);
    }

    @Override
    public void afterAll(ExtensionContext context) {
        closeIfOwn(context);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Waybill.class;
    }

    @Override
    public Waybill resolveParameter(ParameterContext parameter, ExtensionContext context) {
        Started started = context.getStore(namespace).get(Started.class, Started.class);
        return started == null ? broker() : started.broker();
    }

    /** A store shows what its enclosing classes' stores hold, but removes only its own. */
    private void startUnlessShared(ExtensionContext context) {
        if (context.getStore(namespace).get(Started.class) == null) {
            Waybill broker = builder.start();
            context.getStore(namespace).put(Started.class, new Started(broker));
            running = broker;
        }
    }

    private void closeIfOwn(ExtensionContext context) {
        Started started = context.getStore(namespace).remove(Started.class, Started.class);
        if (started != null) {
            running = null;
            started.broker().close();
        }
    }
}
