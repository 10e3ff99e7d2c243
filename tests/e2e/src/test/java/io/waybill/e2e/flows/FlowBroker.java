package io.waybill.e2e.flows;

import static io.waybill.support.waiting.Timeouts.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.support.broker.BrokerApi;
import io.waybill.support.broker.BrokerFixture;
import java.io.IOException;
import java.net.URLEncoder;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A broker with flows, as its operator meets it: a folder and an HTTP port. */
record FlowBroker(BrokerFixture broker) {

    /** Beside waybill.yaml. */
    Path path(String name) {
        return broker.data().resolveSibling(name);
    }

    FlowBroker write(String name, String text) throws IOException {
        return write(name, text.getBytes(UTF_8));
    }

    /** The file appears whole. */
    FlowBroker write(String name, byte[] content) throws IOException {
        Files.createDirectories(path(name).getParent());
        Files.move(
                Files.write(Files.createTempFile(path(""), ".", null), content),
                path(name),
                StandardCopyOption.ATOMIC_MOVE);
        return this;
    }

    void awaitFile(String name) {
        await(name + " to exist").until(() -> Files.exists(path(name)));
    }

    HttpResponse<String> post(String path, String body, String... headers) throws Exception {
        return call("POST", path, body.getBytes(UTF_8), headers);
    }

    HttpResponse<String> call(String method, String path, byte[] body, String... headers) throws Exception {
        return broker.api().request(method, path, BodyPublishers.ofByteArray(body), BodyHandlers.ofString(), headers);
    }

    JsonNode get(String route, String... headers) throws Exception {
        return BrokerApi.json(
                call("GET", "/api/v1/" + route, new byte[0], headers).body());
    }

    /** {@code action} is stop or start. */
    void flow(String action, String id) throws Exception {
        HttpResponse<String> answer = post("/api/v1/flows/" + id + "/" + action, "");
        assertThat(answer.statusCode()).as(answer.body()).isEqualTo(204);
    }

    String state(String flow) throws Exception {
        return get("flows/" + flow).path("state").asText();
    }

    String awaitError(String flow, String part) {
        return await(flow + " to report " + part)
                .until(() -> get("flows/" + flow).path("lastError").asText(), error -> error.contains(part));
    }

    long depth(String queue) throws Exception {
        return get("queues/" + queue).path("depth").asLong();
    }

    /** Waits until the message is in one place only, for this reason. */
    JsonNode where(String id, String reason) {
        return await(id + " to be " + reason)
                .until(
                        () -> get("messages?id=" + URLEncoder.encode(id, UTF_8)).path("messages"),
                        found -> found.size() == 1
                                && found.get(0).path("reason").asText().equals(reason))
                .get(0);
    }

    static List<String> events(JsonNode found) {
        return found.path("events")
                .valueStream()
                .map(event -> (event.path("event").asText() + " "
                                + event.path("detail").asText())
                        .strip())
                .toList();
    }

    static String orders(String... descriptions) {
        return Stream.of(descriptions)
                .map(description -> "<order><type>%s</type><description>%s</description></order>"
                        .formatted(description.split(" ", -1)[0], description))
                .collect(Collectors.joining("\n", "<orders>\n", "\n</orders>\n"));
    }
}
