package io.waybill.e2e.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.waybill.e2e.fixture.BrokerFixture;
import io.waybill.e2e.fixture.Timeouts;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;

/** Somebody who calls over HTTP, with these headers on every request. A path without a slash starts at /api/v1/. */
record ApiUser(BrokerFixture broker, Map<String, String> headers) {

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    static ApiUser stranger(BrokerFixture broker) {
        return new ApiUser(broker, Map.of());
    }

    ApiUser as(String user, String password) {
        return with(
                "Authorization",
                "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)));
    }

    ApiUser with(String header, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(header, value);
        return new ApiUser(broker, more);
    }

    JsonNode get(String path) throws Exception {
        return expect(200, "GET", path);
    }

    /** Returns the message's id. */
    String send(String queue, String text) throws Exception {
        HttpResponse<String> response = call("POST", "queues/" + queue + "/messages", text, BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isEqualTo(201);
        return JSON.readTree(response.body()).get("id").asText();
    }

    JsonNode expect(int status, String method, String path) throws Exception {
        HttpResponse<String> response = call(method, path);
        assertThat(response.statusCode())
                .as("%s %s: %s", method, path, response.body())
                .isEqualTo(status);
        return JSON.readTree(response.body());
    }

    /** Returns why. */
    String isDenied(String method, String path) throws Exception {
        return expect(403, method, path).get("detail").asText();
    }

    HttpResponse<String> call(String method, String path) throws Exception {
        return call(method, path, "", BodyHandlers.ofString());
    }

    <T> HttpResponse<T> call(String method, String path, String body, BodyHandler<T> handler) throws Exception {
        HttpRequest.Builder request = HttpRequest.newBuilder(
                        URI.create(url() + (path.startsWith("/") ? "" : "/api/v1/") + path))
                .timeout(Timeouts.LIMIT)
                .header("Content-Type", "text/plain")
                .method(method, BodyPublishers.ofString(body));
        headers.forEach(request::header);
        return HTTP.send(request.build(), handler);
    }

    String url() throws IOException {
        return "http://127.0.0.1:" + broker.httpPort();
    }
}
