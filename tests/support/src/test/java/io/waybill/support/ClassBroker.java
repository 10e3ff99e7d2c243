package io.waybill.support;

import io.waybill.support.broker.BrokerFixture;
import java.io.IOException;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A broker that all tests of one {@link EndToEnd} class run on. Register it in a static field. */
public final class ClassBroker implements BeforeAllCallback, BeforeEachCallback, AfterAllCallback {

    /** Configures the broker before its start. */
    public interface Setup {
        void of(BrokerFixture broker) throws IOException;
    }

    private final Setup setup;
    private BrokerFixture broker;

    public ClassBroker(Setup setup) {
        this.setup = setup;
    }

    @Override
    public void beforeAll(ExtensionContext tests) throws IOException {
        broker = new BrokerFixture();
        setup.of(broker);
        broker.start();
    }

    @Override
    public void beforeEach(ExtensionContext test) {
        ((EndToEnd) test.getRequiredTestInstance()).use(broker);
    }

    @Override
    public void afterAll(ExtensionContext tests) throws Exception {
        broker.close();
    }
}
