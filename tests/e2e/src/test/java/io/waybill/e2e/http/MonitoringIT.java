package io.waybill.e2e.http;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerApi;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextReceiver;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import org.junit.jupiter.api.Test;

@WaybillOnly("Classic has no such API")
class MonitoringIT extends OverHttp {

    @Test
    void aStallShowsInTheOverviewAndTheMetricsWhoseSeriesAreBounded() throws Exception {
        ownBroker()
                .config("{name: north, destinations: [{queue: stuck, stall-after: 100ms}]}")
                .start();
        assertThat(metrics()).contains("waybill_stalls{kind=\"no-progress\"} 0.0");
        JmsClient client = client().prefetch(0).connect();
        client.sender("stuck").sendInGroup("Volvo", "V1", "V2");
        TextReceiver idle = client().clientAck().prefetch(0).consume("stuck");
        idle.expect("V1");
        for (int i = 0; i < 501; i++) {
            client.consume("empty." + i);
        }

        JsonNode overview = await("a stall")
                .until(() -> api().get("/overview"), now -> !now.get("stalls").isEmpty());

        assertThat(overview.get("name").asText()).isEqualTo("north");
        assertThat(overview.at("/stalls/0/destination").asText()).isEqualTo("queue://stuck");
        assertThat(overview.at("/biggestHolders/0/name").asText()).isEqualTo("queue://stuck");
        assertThat(metrics())
                .contains(
                        "waybill_stalls{kind=\"no-progress\"} 1.0",
                        "waybill_queue_stalled{queue=\"stuck\"} 1.0",
                        "waybill_queue_depth{queue=\"stuck\"} 2.0",
                        "waybill_queue_in_flight{queue=\"stuck\"} 1.0",
                        "waybill_connections 2.0",
                        "waybill_omitted_destinations 2.0")
                .contains("waybill_queue_stall_reason{queue=\"stuck\",reason=\""
                        + overview.at("/stalls/0/reason").asText() + "\"} 1.0")
                .anyMatch(line -> line.matches("waybill_queue_oldest_age_seconds\\{queue=\"stuck\"} (?!0.0$).*"))
                .anyMatch(line -> line.matches("waybill_sync_seconds_count [1-9].*"));
    }

    @Test
    void aNameStaysALabelAndItsSeriesEndWithItsQueue() throws Exception {
        String path = "/queues/" + BrokerApi.encode(queue + "\"} 1\n\\");
        String label = "queue=\"" + queue + "\\\"} 1\\n\\\\\"";
        api().send(path, "one");
        api().post(path + "/purge").expect(200);

        assertThat(metrics())
                .contains("waybill_queue_left_total{dead_lettered=\"false\"," + label + ",reason=\"purged\"} 1.0");

        api().call("DELETE", path).expect(204);
        assertThat(metrics()).noneMatch(line -> line.contains(label));
    }

    @Test
    void theConsoleIsServedUnderAStrictPolicyAndNotToForeignPages() throws Exception {
        HttpResponse<String> page = api().fetch("/", BodyHandlers.ofString());

        assertThat(page.body()).contains("<html");
        assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
                .contains("default-src 'self'", "frame-ancestors 'none'")
                .doesNotContain("unsafe");
        assertThat(page.headers().firstValue("X-Content-Type-Options")).hasValue("nosniff");
        for (String path : List.of("/", "/metrics", BrokerApi.V1 + "/events")) {
            assertThat(api().fetch(path, BodyHandlers.ofString(), "Origin", "http://example.com")
                            .statusCode())
                    .isEqualTo(403);
        }
    }

    private List<String> metrics() throws Exception {
        return api().fetch("/metrics", BodyHandlers.ofLines()).body().toList();
    }
}
