package io.waybill.e2e.where;

import static io.waybill.e2e.fixture.Timeouts.await;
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
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;

/** A broker's HTTP API, as a test asks it. Any answer but success fails the test. */
public record WhereApi(BrokerFixture broker) {

    static final ObjectMapper JSON = new ObjectMapper();

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    String url() throws IOException {
        return "http://127.0.0.1:" + broker.httpPort();
    }

    public JsonNode get(String route) throws Exception {
        return JSON.readTree(call("GET", "/api/v1/" + route));
    }

    JsonNode post(String route) throws Exception {
        return JSON.readTree(call("POST", "/api/v1/" + route));
    }

    String metrics() throws Exception {
        return call("GET", "/metrics");
    }

    /** The value of one series, named with its labels if it has any. */
    public double metric(String series) throws Exception {
        return metrics()
                .lines()
                .filter(line -> line.startsWith(series + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
                .findFirst()
                .orElseThrow(() -> new AssertionError("No series " + series));
    }

    List<WhereResult> find(String parameter, String key) throws Exception {
        return get("messages?" + parameter + "=" + URLEncoder.encode(key, UTF_8))
                .path("messages")
                .valueStream()
                .map(WhereResult::new)
                .toList();
    }

    /** Waits until the message, which must be in one place only, has this state for this reason. */
    WhereResult expect(String id, String state, String reason) {
        return await(id + " to be " + state + ", " + reason)
                .until(
                        () -> find("id", id),
                        found -> found.size() == 1 && found.get(0).is(state, reason))
                .get(0);
    }

    private String call(String method, String path) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url() + path))
                .method(method, BodyPublishers.noBody())
                .timeout(Timeouts.LIMIT)
                .build();
        HttpResponse<String> response = HTTP.send(request, BodyHandlers.ofString());
        assertThat(response.statusCode()).as("%s: %s", path, response.body()).isBetween(200, 299);
        return response.body();
    }
}
