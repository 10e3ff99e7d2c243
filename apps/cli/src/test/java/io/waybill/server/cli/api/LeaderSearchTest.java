package io.waybill.server.cli.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The nodes here answer from a script, so that they can say what no healthy cluster would. */
class LeaderSearchTest {
    private static final ApiPath SEND = ApiPath.to("queues", "orders", "messages");

    private record Answer(int status, Map<String, String> headers, String json) {}

    private static final Answer STORED = new Answer(201, Map.of(), "{\"id\":\"1\"}");
    private static final Answer NO_LEADER = new Answer(503, Map.of("Retry-After", "1"), "{\"detail\":\"No leader.\"}");

    @AutoClose
    private final ScriptedNode named = new ScriptedNode();

    @AutoClose
    private final ScriptedNode other = new ScriptedNode();

    private final ApiClient api = new ApiClient(URI.create(named.url)).authorizedBy("Basic secret");

    LeaderSearchTest() throws IOException {}

    @Test
    void aRequestFollowsARedirectToAMemberWithItsLoginAndBodyAndLaterOnesGoStraightThere() throws Exception {
        named.members = listing(other.url);
        named.script(redirectTo(other.url));
        other.script(STORED, STORED);

        send();
        send();

        assertThat(named.requests).hasSize(1);
        assertThat(other.requests).containsExactly("Basic secret car", "Basic secret car");
        assertThat(api.url()).hasToString(other.url);
    }

    @Test
    void aRedirectToAnAddressThatTheClusterDoesNotListIsNotFollowed() {
        named.members = listing(named.url);
        named.script(redirectTo(other.url));

        assertThatThrownBy(this::send).hasMessageContainingAll(other.url, "not a node of its cluster");
        assertThat(other.requests).isEmpty();
    }

    @Test
    void aListedAddressMustBeTheWholeOfTheRedirectsAndKeepToTls() throws Exception {
        JsonNode cluster = new ObjectMapper().readTree(listing("http://127.0.0.1:81"));

        assertThatThrownBy(() -> LeaderSearch.memberAt("http://127.0.0.1:8161/api", cluster, named.url))
                .hasMessageContaining("not a node");
        assertThatThrownBy(() -> LeaderSearch.memberAt("http://127.0.0.1:81/api", cluster, "https://127.0.0.1:82"))
                .hasMessageContaining("no TLS");
    }

    @Test
    void aLeaderThatHasLostOfficeAndTheElectionAfterItAreWaitedOut() throws Exception {
        named.members = listing(other.url);
        named.script(redirectTo(other.url), NO_LEADER, STORED);
        other.script(NO_LEADER);

        assertThat(send().path("id").asText()).isEqualTo("1");
        assertThat(named.requests).hasSize(3);
    }

    @Test
    void aRefusalThatMayHaveTakenEffectIsNotRepeated() {
        named.script(new Answer(503, Map.of(), "{\"detail\":\"In doubt.\"}"), STORED);

        assertThatThrownBy(this::send).hasMessage("In doubt.");
        assertThat(named.requests).hasSize(1);
    }

    private JsonNode send() throws ApiException {
        return api.post(SEND, Map.of(), "car".getBytes(UTF_8));
    }

    private static Answer redirectTo(String url) {
        return new Answer(307, Map.of("Location", url + SEND), "{}");
    }

    private static String listing(String url) {
        return "{\"members\":[{\"url\":null},{\"url\":\"" + url + "\"}]}";
    }

    private static final class ScriptedNode implements AutoCloseable {
        final List<String> requests = new CopyOnWriteArrayList<>();
        final String url;
        volatile String members = "{}";

        private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();
        private final HttpServer server;

        ScriptedNode() throws IOException {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
            server.createContext("/api/v1/cluster", call -> answer(call, new Answer(200, Map.of(), members)));
            server.createContext("/", call -> {
                String body = new String(call.getRequestBody().readAllBytes(), UTF_8);
                requests.add(call.getRequestHeaders().getFirst("Authorization") + " " + body);
                answer(call, answers.remove());
            });
            server.start();
            url = "http://127.0.0.1:" + server.getAddress().getPort();
        }

        void script(Answer... next) {
            answers.addAll(List.of(next));
        }

        @Override
        public void close() {
            server.stop(0);
        }

        private static void answer(HttpExchange call, Answer answer) throws IOException {
            try (call) {
                byte[] body = answer.json().getBytes(UTF_8);
                answer.headers().forEach(call.getResponseHeaders()::add);
                call.getResponseHeaders().add("Content-Type", "application/json");
                call.sendResponseHeaders(answer.status(), body.length);
                call.getResponseBody().write(body);
            }
        }
    }
}
