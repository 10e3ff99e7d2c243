package io.waybill.e2e.mqtt;

import static io.waybill.support.waiting.Timeouts.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.waiting.Background;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.eclipse.paho.client.mqttv3.MqttException;

/**
 * Paho clients that go on through faults: at QoS 1 and at QoS 2, one publishes numbers with the retain flag, and one with
 * a stored session receives them.
 */
public final class MqttDevices implements AutoCloseable {
    private static final int PAUSE_MS = 5;

    private final int pauseMs;
    private final String[] urls;
    private final List<Pair> pairs = new ArrayList<>();
    private volatile boolean publishing = true;
    private volatile boolean open = true;

    public MqttDevices(String name, List<Integer> ports) throws MqttException {
        this(name, ports, PAUSE_MS);
    }

    public MqttDevices(String name, List<Integer> ports, int pauseMs) throws MqttException {
        this.pauseMs = pauseMs;
        urls = PahoClient.urls(ports);
        for (int qos = 1; qos <= 2; qos++) {
            pairs.add(new Pair(name + "/qos" + qos, qos));
        }
    }

    /** Returns once each subscriber has received a message that was published after the call. */
    public void awaitProgress() {
        for (Pair pair : pairs) {
            String later = String.valueOf(pair.published.get() + 1);
            await(pair.topic + " to go on").until(() -> pair.received().contains(later));
        }
    }

    public void finishAndCheck() throws Exception {
        awaitProgress();
        publishing = false;
        for (Pair pair : pairs) {
            await(pair.topic + " to be confirmed").until(() -> pair.finished);
            List<String> expected = IntStream.range(0, pair.published.get())
                    .mapToObj(String::valueOf)
                    .toList();
            String last = expected.get(expected.size() - 1);
            await(pair.topic + " to be received").until(() -> pair.received().contains(last));
            List<String> received = pair.received();
            assertThat(pair.qos == 2 ? received : received.stream().distinct().toList())
                    .as(pair.topic)
                    .isEqualTo(expected);
            try (PahoClient late = new PahoClient("late " + pair.topic, urls)) {
                assertThat(late.connect().subscribe(pair.topic, 0).next())
                        .isEqualTo(new PahoClient.Arrival(pair.topic, last, true));
            }
            System.out.printf("%s: %d published, %d received%n", pair.topic, expected.size(), received.size());
        }
    }

    @Override
    public void close() throws Exception {
        open = false;
        for (Pair pair : pairs) {
            for (Background each : pair.running) {
                each.join();
            }
            pair.publisher.close();
            pair.subscriber.close();
        }
    }

    private final class Pair {
        final String topic;
        final int qos;
        final PahoClient subscriber;
        final PahoClient publisher;
        final List<Background> running;
        final AtomicInteger published = new AtomicInteger();
        volatile boolean finished;

        Pair(String topic, int qos) throws MqttException {
            this.topic = topic;
            this.qos = qos;
            subscriber = new PahoClient("to " + topic, urls)
                    .keepingItsSession()
                    .connect()
                    .subscribe(topic, qos);
            publisher = new PahoClient("from " + topic, urls).keepingItsSession();
            running = List.of(keepConnected(subscriber, () -> {}), keepConnected(publisher, this::publish));
        }

        List<String> received() {
            return subscriber.arrivals.stream().map(PahoClient.Arrival::text).toList();
        }

        /** Once Paho has taken a message, it sends it until it is confirmed. */
        private void publish() throws MqttException {
            if (publishing) {
                publisher.paho.publish(topic, String.valueOf(published).getBytes(UTF_8), qos, true);
                published.incrementAndGet();
            } else {
                finished = publisher.paho.getPendingDeliveryTokens().length == 0;
            }
        }

        /** Paho's own reconnection would wait for up to two minutes. */
        private Background keepConnected(PahoClient client, Background.Task work) {
            return Background.run(() -> {
                while (open) {
                    try {
                        if (!client.paho.isConnected()) {
                            client.connect();
                        }
                        work.run();
                        Thread.sleep(pauseMs);
                    } catch (MqttException notConnectedOrWindowFull) {
                        // Paho leaks a thread for each connection that is closed at once.
                        Thread.sleep(Math.max(10 * PAUSE_MS, pauseMs));
                    }
                }
            });
        }
    }
}
