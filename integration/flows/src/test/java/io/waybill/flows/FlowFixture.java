package io.waybill.flows;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.config.BrokerConfig;
import io.waybill.config.Flags;
import io.waybill.config.load.ConfigLoader;
import io.waybill.core.engine.Engine;
import io.waybill.core.engine.api.AdvisoryFormat;
import io.waybill.core.engine.api.DeliveryListener;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Subscriber;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.message.Destination;
import io.waybill.flows.session.Flow;
import io.waybill.flows.session.FlowConsumer;
import io.waybill.flows.session.FlowDelivery;
import io.waybill.flows.session.FlowHost;
import io.waybill.flows.session.FlowMessage;
import io.waybill.flows.session.FlowSession;
import io.waybill.flows.session.FlowTransaction;
import io.waybill.http.flow.Flows;
import io.waybill.security.Identity;
import io.waybill.security.Security;
import io.waybill.selector.JmsSelectors;
import io.waybill.transport.MemoryLog;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Real flows on the real engine, with a log that stays in memory and no sockets. */
final class FlowFixture implements AutoCloseable {

    final Flows flows;

    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    private final CompletableFuture<Void> halted = new CompletableFuture<>();
    private final List<FlowConsumer> consumers = new ArrayList<>();
    private final Engine engine;
    private final Flow observer;
    private volatile Throwable failure;

    /** {@code settings} is added to waybill.yaml. */
    FlowFixture(Path folder, String settings, String routes) throws Exception {
        BrokerConfig config = configure(folder, settings, routes);
        engine = new MemoryLog(this::execute)
                .start(config.policies(), config.limits(), new JmsSelectors(), AdvisoryFormat.NONE);
        var unused = thread.scheduleWithFixedDelay(() -> run(() -> {}), 0, 5, TimeUnit.MILLISECONDS);
        observer = new Flow("observer", new FlowHost(engine, this::execute, halted));
        flows = FlowRuntime.start(config.flows(), engine, this::execute, halted, Security.NONE, new HashMap<>(), false);
    }

    static BrokerConfig configure(Path folder, String settings, String routes) throws Exception {
        Files.writeString(folder.resolve("routes.yaml"), routes);
        Path file = Files.writeString(folder.resolve("waybill.yaml"), "flows: [routes.yaml]\n" + settings);
        return ConfigLoader.load(List.of(file), Flags.onFreePorts(folder.resolve("data")));
    }

    void send(String queue, Object body, Map<String, Object> headers) throws Refusal {
        try (FlowSession session = connect()) {
            FlowTransaction transaction = FlowTransaction.on(session, "test", null);
            transaction.send(new FlowMessage(headers, body), Destination.queue(queue));
            transaction.commit();
        }
    }

    /** Consumes the queue from now on. */
    BlockingQueue<FlowMessage> consume(String queue) throws Refusal {
        BlockingQueue<FlowMessage> received = new LinkedBlockingQueue<>();
        consumers.add(FlowConsumer.start(observer, new FlowConsumer.Job() {
            @Override
            public FlowSession connect() {
                return FlowFixture.this.connect();
            }

            @Override
            public Subscriber subscribe(Session client, DeliveryListener link) throws Refusal {
                return client.subscribe(
                        new Subscription(queue, Destination.queue(queue), null, null, 1, 0, false, false, false), link);
            }

            @Override
            public String producerName() {
                return "test";
            }

            @Override
            public void handle(FlowDelivery taken, FlowTransaction transaction) throws Refusal {
                transaction.commitAcknowledging(taken);
                received.add(FlowMessage.of(taken, taken.destination()));
            }
        }));
        return received;
    }

    FlowSession connect() {
        return observer.connect(Identity.unchecked(null));
    }

    private void execute(Runnable task) {
        if (!halted.isDone()) {
            thread.execute(() -> run(task));
        }
    }

    private void run(Runnable task) {
        try {
            task.run();
            engine.turn();
        } catch (RuntimeException | AssertionError e) {
            failure = e;
            halted.complete(null);
        }
    }

    @Override
    public void close() {
        FlowConsumer.stop(consumers);
        flows.close();
        CompletableFuture.runAsync(() -> halted.complete(null), thread).join();
        thread.shutdown();
        assertThat(failure).as("a failure on the engine's thread").isNull();
    }
}
