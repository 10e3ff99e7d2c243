package io.waybill.support.broker;

import static io.waybill.support.waiting.Timeouts.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.waybill.support.waiting.Timeouts;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A broker's HTTP port. A route starts below {@code /api/v1}, and a path at the root. No redirect is followed.
 *
 * @param headers what every request carries
 * @param checked whether each answer of a route is held to the broker's own openapi.json
 */
public record BrokerApi(BrokerFixture broker, Map<String, String> headers, boolean checked) {

    public static final ObjectMapper JSON = new ObjectMapper();
    public static final String V1 = "/api/v1";

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static volatile OpenApiContract contract;

    public record Answer(int status, JsonNode json) {

        public JsonNode expect(int expected) {
            assertThat(status).as("the status of %s", json).isEqualTo(expected);
            return json;
        }

        public void expectProblem(int expected, String detail) {
            assertThat(expect(expected).get("detail").asText()).contains(detail);
        }
    }

    public BrokerApi heldToItsContract() {
        return new BrokerApi(broker, headers, true);
    }

    public BrokerApi with(String header, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(header, value);
        return new BrokerApi(broker, more, checked);
    }

    public BrokerApi as(String user, String password) {
        return with(
                "Authorization",
                "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)));
    }

    public JsonNode get(String route) throws IOException, InterruptedException {
        return call("GET", route).expect(200);
    }

    public Answer post(String route) throws IOException, InterruptedException {
        return call("POST", route);
    }

    /** Posts an operator's action, which must succeed. */
    public JsonNode act(String route) throws IOException, InterruptedException {
        Answer answer = post(route);
        assertThat(answer.status).as("%s: %s", route, answer.json).isBetween(200, 299);
        return answer.json;
    }

    public Answer call(String method, String route) throws IOException, InterruptedException {
        return call(method, route, BodyPublishers.noBody());
    }

    public Answer call(String method, String route, BodyPublisher body, String... more)
            throws IOException, InterruptedException {
        HttpResponse<String> response = request(method, V1 + route, body, BodyHandlers.ofString(), more);
        JsonNode json = json(response.body());
        if (checked) {
            contract().check(response, json);
        }
        return new Answer(response.statusCode(), json);
    }

    /** Sends a text message, and returns its id. */
    public String send(String destinationRoute, String text, String... more) throws IOException, InterruptedException {
        return offer(destinationRoute, "text/plain", text.getBytes(UTF_8), more)
                .expect(201)
                .get("id")
                .asText();
    }

    public Answer offer(String destinationRoute, String contentType, byte[] body, String... more)
            throws IOException, InterruptedException {
        return with("Content-Type", contentType)
                .call("POST", destinationRoute + "/messages", BodyPublishers.ofByteArray(body), more);
    }

    /** The first of a list that has this value in that field. */
    public JsonNode find(String route, String field, String value) throws IOException, InterruptedException {
        return get(route)
                .valueStream()
                .filter(each -> each.path(field).asText().equals(value))
                .findFirst()
                .orElse(JSON.missingNode());
    }

    public List<String> texts(String queueRoute) throws IOException, InterruptedException {
        return get(queueRoute + "/messages")
                .get("messages")
                .valueStream()
                .map(message -> message.at("/body/text").asText())
                .toList();
    }

    public List<WhereResult> search(String parameter, String key) throws IOException, InterruptedException {
        return get("/messages?" + parameter + "=" + encode(key))
                .path("messages")
                .valueStream()
                .map(WhereResult::new)
                .toList();
    }

    /** Waits until the message, which must be in one place only, has this state for this reason. */
    public WhereResult expect(String id, String state, String reason) {
        return await(id + " to be " + state + ", " + reason)
                .until(
                        () -> search("id", id),
                        found -> found.size() == 1 && found.get(0).is(state, reason))
                .get(0);
    }

    public String metrics() throws IOException, InterruptedException {
        HttpResponse<String> response = request("GET", "/metrics");
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return response.body();
    }

    /** The value of one series, named with its labels if it has any. */
    public double metric(String series) throws IOException, InterruptedException {
        return metrics()
                .lines()
                .filter(line -> line.startsWith(series + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
                .findFirst()
                .orElseThrow(() -> new AssertionError("No series " + series));
    }

    public <T> HttpResponse<T> fetch(String path, BodyHandler<T> handler, String... more)
            throws IOException, InterruptedException {
        return request("GET", path, BodyPublishers.noBody(), handler, more);
    }

    public HttpResponse<String> request(String method, String path, String... more)
            throws IOException, InterruptedException {
        return request(method, path, BodyPublishers.noBody(), BodyHandlers.ofString(), more);
    }

    /** The last arguments are the names and values of further headers. */
    public <T> HttpResponse<T> request(
            String method, String path, BodyPublisher body, BodyHandler<T> handler, String... more)
            throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(broker.url() + path))
                .method(method, body)
                .timeout(Timeouts.LIMIT.multipliedBy(2));
        headers.forEach(request::header);
        return HTTP.send((more.length == 0 ? request : request.headers(more)).build(), handler);
    }

    public OpenApiContract contract() throws IOException, InterruptedException {
        if (contract == null) {
            contract = new OpenApiContract(
                    json(request("GET", V1 + "/openapi.json").body()));
        }
        return contract;
    }

    public static JsonNode json(String text) throws IOException {
        return JSON.readTree(text);
    }

    public static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
