package io.waybill.server.broker;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.waybill.config.Flags;
import io.waybill.config.load.ConfigLoader;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A mediation that nothing implements needs no Camel, and is failed unless it is stopped. */
@Timeout(120)
class StoppedFlowTest {

    private static final String CONFIG = """
            destinations:
              - {queue: a, mediation: old one}
              - {queue: b, mediation: recent}
            """;

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @TempDir
    Path folder;

    @Test
    void theLogRemembersAStopThroughRestarts() throws Exception {
        try (Broker broker = start()) {
            assertThat(states(broker)).containsExactly("failed", "failed");
            call(broker, "POST", "flows/old%20one/stop");
            assertThat(call(broker, "POST", "flows/recent/stop").statusCode()).isEqualTo(204);
            assertThat(call(broker, "POST", "flows/unknown/stop").statusCode()).isEqualTo(404);
        }

        try (Broker broker = start()) {
            assertThat(states(broker)).containsExactly("stopped", "stopped");
            assertThat(get(broker, "queues?system=true")).isEmpty();
            assertThat(call(broker, "POST", "queues/Waybill.Flow,recent/resume").statusCode())
                    .isEqualTo(404);
            call(broker, "POST", "flows/old%20one/start");
        }

        try (Broker broker = start()) {
            assertThat(states(broker)).containsExactly("failed", "stopped");
        }
    }

    private Broker start() throws Exception {
        Path file = Files.writeString(folder.resolve("waybill.yaml"), CONFIG);
        return Broker.start(ConfigLoader.load(List.of(file), Flags.onFreePorts(folder.resolve("data"))));
    }

    private List<String> states(Broker broker) throws Exception {
        return get(broker, "flows").findValuesAsText("state");
    }

    private JsonNode get(Broker broker, String route) throws Exception {
        return new ObjectMapper().readTree(call(broker, "GET", route).body());
    }

    private HttpResponse<String> call(Broker broker, String method, String route) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(broker.serveHttp().resolve("/api/v1/" + route))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .build();
        return http.send(request, HttpResponse.BodyHandlers.ofString());
    }
}
