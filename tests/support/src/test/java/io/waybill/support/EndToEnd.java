package io.waybill.support;

import static io.waybill.support.waiting.Timeouts.await;

import io.waybill.support.broker.BrokerFixture;
import io.waybill.support.client.ClientBuilder;
import io.waybill.support.client.RawConnection;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.network.LinkProxy;
import io.waybill.support.process.ChildProcess;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.activemq.command.ActiveMQMessage;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The base of the end-to-end tests. A test gets a queue and a topic of its own on a broker that the whole suite shares,
 * unless it first calls {@link #ownBroker()} or {@link #use}. Whatever it opens through this class is closed after it.
 */
public abstract class EndToEnd {

    private static final AtomicInteger TESTS = new AtomicInteger();
    private static final int LOG_LINES_SHOWN = 30;

    protected final String queue = getClass().getSimpleName() + "." + TESTS.incrementAndGet();
    protected final String topic = "topic://" + queue;

    private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();
    private ExtensionContext.Store suite;
    private BrokerFixture broker;

    @RegisterExtension
    final BeforeEachCallback findSuite = test -> suite = test.getRoot().getStore(ExtensionContext.Namespace.GLOBAL);

    @RegisterExtension
    final AfterTestExecutionCallback explainFailure = test -> {
        if (broker != null && test.getExecutionException().isPresent()) {
            List<String> log = broker.log().lines().toList();
            String tail = String.join("\n", log.subList(Math.max(0, log.size() - LOG_LINES_SHOWN), log.size()));
            test.getExecutionException().get().addSuppressed(new Exception("The broker's log ends:\n" + tail));
        }
    };

    protected final BrokerFixture broker() {
        if (broker == null) {
            broker = suite.computeIfAbsent(BrokerFixture.class, key -> startSharedBroker(), BrokerFixture.class);
        }
        return broker;
    }

    /** A broker for this test alone, not yet started. */
    protected final BrokerFixture ownBroker() throws IOException {
        broker = closeAfterTest(new BrokerFixture());
        return broker;
    }

    /** Runs this test on a broker that its class has started. */
    protected final void use(BrokerFixture started) {
        broker = started;
    }

    protected final ClientBuilder client() {
        return new ClientBuilder(broker().openWirePort(), this::closeAfterTest);
    }

    /** A sender with default settings, on a connection of its own. */
    protected final TextSender sender(String destination) throws JMSException {
        return client().connect().sender(destination);
    }

    /** An auto-acknowledging receiver with default settings, on a connection of its own. */
    protected final TextReceiver consume(String destination) throws JMSException {
        return client().consume(destination);
    }

    /** Starts a command of the command line against the test's broker. */
    protected final ChildProcess waybill(String... words) throws IOException {
        return closeAfterTest(broker().waybill(words).start());
    }

    protected final LinkProxy link() throws IOException {
        return closeAfterTest(new LinkProxy(broker().openWirePort()));
    }

    protected final RawConnection rawConnection() throws IOException {
        return closeAfterTest(new RawConnection(broker().openWirePort()));
    }

    /** What has reached ActiveMQ.DLQ from this destination so far. */
    protected final List<ActiveMQMessage> deadLetters(String origin) throws Exception {
        return broker().deadLetters(origin);
    }

    protected final List<ActiveMQMessage> awaitDeadLetters(String origin, int count) {
        return await(count + " dead letters").until(() -> deadLetters(origin), letters -> letters.size() >= count);
    }

    protected final <T extends AutoCloseable> T closeAfterTest(T resource) {
        opened.push(resource);
        return resource;
    }

    @AfterEach
    final void closeWhatWasOpened() throws Exception {
        while (!opened.isEmpty()) {
            try {
                opened.pop().close();
            } catch (JMSException alreadyBroken) {
                // A client whose link was cut, or whose broker was killed, cannot say goodbye.
            }
        }
    }

    private static BrokerFixture startSharedBroker() {
        try {
            return new BrokerFixture().start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
