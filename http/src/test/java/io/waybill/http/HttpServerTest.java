package io.waybill.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class HttpServerTest {

    private final HttpClient client = HttpClient.newHttpClient();
    private final AtomicBoolean ready = new AtomicBoolean();
    private HttpServer server;

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.start("127.0.0.1", 0, ready::get);
    }

    @AfterEach
    void stop() {
        server.close();
    }

    @Test
    void itIsAliveAtOnceButReadyOnlyWhenTheBrokerIs() throws Exception {
        assertThat(request("GET", "/healthz").statusCode()).isEqualTo(200);
        assertThat(request("GET", "/readyz").statusCode()).isEqualTo(503);

        ready.set(true);

        assertThat(request("GET", "/readyz").statusCode()).isEqualTo(200);
        assertThat(request("HEAD", "/readyz").statusCode()).isEqualTo(200);
    }

    @ParameterizedTest
    @CsvSource({
        "GET, /nothing, 404, Not Found",
        "POST, /healthz, 405, Method Not Allowed",
        "GET, /readyz, 503, Service Unavailable"
    })
    void errorsAreProblemDocuments(String method, String path, int status, String title) throws Exception {
        HttpResponse<String> response = request(method, path);

        assertThat(response.statusCode()).isEqualTo(status);
        assertThat(response.headers().firstValue("Content-Type")).hasValue("application/problem+json");
        assertThat(new JsonObject(response.body()).getMap())
                .containsEntry("status", status)
                .containsEntry("title", title);
    }

    @ParameterizedTest
    @ValueSource(strings = {"garbage", "GET /%zz HTTP/1.1\r\nHost: a", "GET /healthz HTTP/1.1"})
    void aMalformedRequestGetsA400AndHarmsNoOther(String request) throws Exception {
        try (Socket socket =
                new Socket(server.address().getAddress(), server.address().getPort())) {
            socket.getOutputStream().write((request + "\r\nConnection: close\r\n\r\n").getBytes(US_ASCII));

            assertThat(new String(socket.getInputStream().readAllBytes(), US_ASCII))
                    .contains(" 400 Bad Request");
        }
        assertThat(request("GET", "/healthz").statusCode()).isEqualTo(200);
    }

    @Test
    void aTakenPortIsNamed() {
        int port = server.address().getPort();

        assertThatIOException()
                .isThrownBy(() -> HttpServer.start("127.0.0.1", port, ready::get))
                .withMessageContainingAll("127.0.0.1:" + port, "in use");
    }

    private HttpResponse<String> request(String method, String path) throws Exception {
        URI uri = URI.create("http://127.0.0.1:" + server.address().getPort() + path);
        return client.send(
                HttpRequest.newBuilder(uri)
                        .method(method, HttpRequest.BodyPublishers.noBody())
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }
}
