package io.waybill.e2e.flows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import java.util.Base64;
import org.junit.jupiter.api.Test;

@WaybillOnly("Classic has no flows")
class FlowRightsIT extends EndToEnd {
    private static final String CONFIG = """
            flows: [{path: gateway.yaml, user: robot}, open.yaml]
            security:
              users:
                - {name: operator, password: p, groups: [operators]}
                - {name: robot, password: p, groups: [robots]}
                - {name: guest, password: p}
              rights:
                - {queue: ">", read: [operators], write: [operators], admin: [operators]}
                - {queue: allowed, write: [robots], admin: [robots]}
            """;
    private static final String ENDPOINT = """
            - route:
                id: NAME
                from:
                  uri: platform-http:/NAME/{queue}
                  steps:
                    - toD: waybill:queue:${header.queue}
            """;
    private static final String CONSUMER = """
            - route:
                id: reader
                from:
                  uri: waybill:queue:allowed
                  steps:
                    - log: read
            """;

    @Test
    void aFlowHasTheRightsOfItsUserOrElseOfItsCaller() throws Exception {
        FlowBroker site = new FlowBroker(ownBroker().config(CONFIG))
                .write("gateway.yaml", ENDPOINT.replace("NAME", "gateway"))
                .write("open.yaml", ENDPOINT.replace("NAME", "open") + CONSUMER);
        site.broker().start();

        assertThat(site.post("/gateway/allowed", "a").statusCode()).isEqualTo(401);
        assertThat(site.post("/gateway/allowed", "a", as("guest")).statusCode()).isEqualTo(202);
        assertThat(site.post("/gateway/other", "a", as("operator")).body()).contains("403", "robot", "queue://other");
        assertThat(site.post("/open/allowed", "a", as("guest")).body()).contains("403", "guest");
        assertThat(site.post("/open/allowed", "a", as("operator")).statusCode()).isEqualTo(202);

        assertThat(site.get("queues/allowed/messages", as("operator")).toString())
                .containsSubsequence("\"robot\"", "\"operator\"");
        assertThat(site.get("flows/reader", as("operator")).toString())
                .contains("\"state\":\"failed\"", "needs a user");
        assertThat(site.get("flows", as("guest"))).isEmpty();
        assertThat(site.post("/api/v1/flows/gateway/stop", "", as("guest")).statusCode())
                .isEqualTo(403);
    }

    private static String[] as(String user) {
        return new String[] {
            "Authorization", "Basic " + Base64.getEncoder().encodeToString((user + ":p").getBytes(UTF_8))
        };
    }
}
