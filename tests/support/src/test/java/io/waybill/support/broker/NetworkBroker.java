package io.waybill.support.broker;

import static io.waybill.support.waiting.Timeouts.await;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.support.client.ClientBuilder;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextSender;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** One broker process of a network, with the clients that a test has opened to it. */
public final class NetworkBroker implements AutoCloseable {

    private final String name;
    private final BrokerFixture broker;
    private final List<JmsClient> clients = new CopyOnWriteArrayList<>();

    public NetworkBroker(String name, String yaml) throws IOException {
        this.name = name;
        broker = new BrokerFixture().config("name: " + name + "\n" + yaml).start();
    }

    public BrokerFixture broker() {
        return broker;
    }

    public int port() {
        return broker.openWirePort();
    }

    public ClientBuilder client() {
        return new ClientBuilder(port(), clients::add);
    }

    public TextSender sender(String destination) throws JMSException {
        return client().connect().sender(destination);
    }

    /** The path starts below {@code /api/v1}. */
    public JsonNode get(String path) throws IOException, InterruptedException {
        return call("GET", path);
    }

    public JsonNode call(String method, String path) throws IOException, InterruptedException {
        return broker.api().call(method, path).json();
    }

    public JsonNode queue(String queue) throws IOException, InterruptedException {
        return get("/queues/" + queue);
    }

    /** A bridge that forwards the destination counts as a consumer. */
    public void awaitConsumers(String destination, int count) {
        String path = destination.startsWith("topic://")
                ? "/topics/" + destination.substring("topic://".length())
                : "/queues/" + destination;
        await(count + " consumers of " + destination + " on " + name)
                .until(() -> get(path).path("consumers").asInt(), consumers -> consumers == count);
    }

    public void awaitDepth(String queue, int depth) {
        await(depth + " messages in " + queue + " on " + name)
                .until(() -> queue(queue).path("depth").asInt(), held -> held == depth);
    }

    /** Waits until {@code where} gives this reason, and returns its explanation. */
    public String awaitReason(String id, String reason, String words) {
        return await(reason + " (" + words + ") for " + id + " on " + name)
                .until(
                        () -> get("/messages?id=" + URLEncoder.encode(id, UTF_8))
                                .at("/messages/0"),
                        found -> found.path("reason").asText().equals(reason)
                                && found.path("explanation").asText().contains(words))
                .get("explanation")
                .asText();
    }

    public void awaitLog(String words) {
        broker.awaitLog(words);
    }

    public void disconnectClients() {
        for (JmsClient client : clients) {
            try {
                client.close();
            } catch (JMSException brokerWasKilled) {
                // There is nobody to say goodbye to.
            }
        }
        clients.clear();
    }

    @Override
    public void close() throws Exception {
        disconnectClients();
        broker.close();
    }
}
