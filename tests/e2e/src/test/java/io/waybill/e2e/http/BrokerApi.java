package io.waybill.e2e.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.waybill.e2e.fixture.BrokerFixture;
import io.waybill.e2e.fixture.Timeouts;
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
import java.util.List;

/** A broker's API. Paths start below {@code /api/v1}, and every answer is held to the broker's own openapi.json. */
record BrokerApi(BrokerFixture broker) {

    static final ObjectMapper JSON = new ObjectMapper();
    static final String V1 = "/api/v1";

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static volatile OpenApiContract contract;

    record Answer(int status, JsonNode json) {

        JsonNode expect(int expected) {
            assertThat(status).as("the status of %s", json).isEqualTo(expected);
            return json;
        }

        void expectProblem(int expected, String detail) {
            assertThat(expect(expected).get("detail").asText()).contains(detail);
        }
    }

    JsonNode get(String path) throws Exception {
        return call("GET", path).expect(200);
    }

    Answer post(String path) throws Exception {
        return call("POST", path);
    }

    Answer call(String method, String path) throws Exception {
        return call(method, path, BodyPublishers.noBody());
    }

    /** Sends a text message, and returns its id. */
    String send(String destinationPath, String text, String... headers) throws Exception {
        return offer(destinationPath, "text/plain", text.getBytes(UTF_8), headers)
                .expect(201)
                .get("id")
                .asText();
    }

    Answer offer(String destinationPath, String contentType, byte[] body, String... headers) throws Exception {
        HttpRequest.Builder request = request(V1 + destinationPath + "/messages", headers);
        return checked(request.header("Content-Type", contentType).POST(BodyPublishers.ofByteArray(body)));
    }

    Answer call(String method, String path, BodyPublisher body) throws Exception {
        return checked(request(V1 + path).method(method, body));
    }

    /** The first of a list that has this value in that field. */
    JsonNode find(String path, String field, String value) throws Exception {
        return get(path)
                .valueStream()
                .filter(each -> each.path(field).asText().equals(value))
                .findFirst()
                .orElse(JSON.missingNode());
    }

    List<String> texts(String queuePath) throws Exception {
        return get(queuePath + "/messages")
                .get("messages")
                .valueStream()
                .map(message -> message.at("/body/text").asText())
                .toList();
    }

    /** For what is not JSON. The path starts at the root. */
    <T> HttpResponse<T> fetch(String path, BodyHandler<T> handler, String... headers) throws Exception {
        return HTTP.send(request(path, headers).build(), handler);
    }

    static JsonNode json(String text) throws IOException {
        return JSON.readTree(text);
    }

    static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    OpenApiContract contract() throws Exception {
        if (contract == null) {
            contract = new OpenApiContract(
                    json(fetch(V1 + "/openapi.json", BodyHandlers.ofString()).body()));
        }
        return contract;
    }

    private Answer checked(HttpRequest.Builder request) throws Exception {
        HttpResponse<String> response = HTTP.send(request.build(), BodyHandlers.ofString());
        JsonNode body = json(response.body());
        contract().check(response, body);
        return new Answer(response.statusCode(), body);
    }

    private HttpRequest.Builder request(String path, String... headers) throws IOException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + broker.httpPort() + path))
                .timeout(Timeouts.LIMIT.multipliedBy(2));
        return headers.length == 0 ? request : request.headers(headers);
    }
}
