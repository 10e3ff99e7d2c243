package io.waybill.e2e.security;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.support.broker.BrokerApi;
import io.waybill.support.broker.BrokerFixture;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;

/** Somebody who calls over HTTP. A path without a slash starts at /api/v1/. */
record ApiUser(BrokerApi api) {

    static ApiUser stranger(BrokerFixture broker) {
        return new ApiUser(broker.api().with("Content-Type", "text/plain"));
    }

    ApiUser as(String user, String password) {
        return new ApiUser(api.as(user, password));
    }

    ApiUser with(String header, String value) {
        return new ApiUser(api.with(header, value));
    }

    JsonNode get(String path) throws Exception {
        return expect(200, "GET", path);
    }

    /** Returns the message's id. */
    String send(String queue, String text) throws Exception {
        return api.send("/queues/" + queue, text);
    }

    JsonNode expect(int status, String method, String path) throws Exception {
        HttpResponse<String> response = call(method, path);
        assertThat(response.statusCode())
                .as("%s %s: %s", method, path, response.body())
                .isEqualTo(status);
        return BrokerApi.json(response.body());
    }

    /** Returns why. */
    String isDenied(String method, String path) throws Exception {
        return expect(403, method, path).get("detail").asText();
    }

    HttpResponse<String> call(String method, String path) throws Exception {
        return call(method, path, "", BodyHandlers.ofString());
    }

    <T> HttpResponse<T> call(String method, String path, String body, BodyHandler<T> handler) throws Exception {
        return api.request(
                method, (path.startsWith("/") ? "" : "/api/v1/") + path, BodyPublishers.ofString(body), handler);
    }

    String url() throws IOException {
        return api.broker().url();
    }
}
