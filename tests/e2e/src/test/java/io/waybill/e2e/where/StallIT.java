package io.waybill.e2e.where;

import static io.waybill.support.client.Messages.padded;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.waiting.Background;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Trouble that the broker reports without being asked. */
@WaybillOnly("Classic does not look for stalls")
class StallIT extends WithWhereBroker {

    @Test
    void messagesThatMakeNoProgressAreReportedUntilTheyDo() throws Exception {
        String stalling = "stall." + queue;
        TextReceiver idle = client().clientId("idle-" + queue).consume(stalling);
        sender(stalling).send("a");

        await("the stall")
                .untilAsserted(() -> assertThat(stalls(stalling, "no-progress"))
                        .singleElement()
                        .asString()
                        .contains("held-by-consumer", "idle-" + queue));
        await("its log line")
                .untilAsserted(() -> assertThat(broker().log().lines())
                        .anyMatch(line -> line.contains("WARN") && line.contains(stalling)));
        await("its metric").until(() -> hasStallMetric(stalling));

        idle.expect("a");

        await("its end").until(() -> stalls(stalling, "no-progress").isEmpty() && !hasStallMetric(stalling));
    }

    @Test
    void aBlockedProducerAndTheBiggestHoldersAreNamed() throws Exception {
        String full = "block." + queue;
        String hoard = "hoard." + queue;
        sender(hoard).send(padded("huge", 1_000_000));
        TextSender sender =
                client().clientId("blocked-" + queue).connect().sender(full).send(BIG);

        Background sending = Background.run(() -> sender.send(BIG));

        await("the blocked producer")
                .untilAsserted(() -> assertThat(stalls(full, "blocked-producers"))
                        .singleElement()
                        .asString()
                        .contains("blocked-" + queue));
        assertThat(api().get("/connections"))
                .filteredOn(connection -> connection.path("clientId").asText().equals("blocked-" + queue))
                .singleElement()
                .satisfies(connection ->
                        assertThat(connection.path("blockedBy").asText()).contains(full));
        assertThat(api().get("/overview").at("/biggestHolders/0/name").asText()).contains(hoard);

        consume(full).expect("big", "big");
        sending.join();
    }

    private List<String> stalls(String queueName, String kind) throws Exception {
        return api().get("/overview")
                .path("stalls")
                .valueStream()
                .filter(stall -> stall.path("destination").asText().equals("queue://" + queueName))
                .filter(stall -> stall.path("kind").asText().equals(kind))
                .map(JsonNode::toString)
                .toList();
    }

    private boolean hasStallMetric(String queueName) throws Exception {
        return api().metrics()
                .lines()
                .anyMatch(line -> line.matches("waybill_queue_stalled\\{.*\"" + queueName + "\".*} 1(\\.0)?"));
    }
}
