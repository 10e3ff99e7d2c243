package io.waybill.server.cli.store;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.support.EndToEnd;
import io.waybill.support.broker.BrokerApi;
import io.waybill.support.client.TextSender;
import io.waybill.support.network.ReservedPort;
import org.junit.jupiter.api.Test;

/** Every release must go on from the cluster's files and the rows of the tables that {@link FrozenNodeWriter} left. */
class FrozenNodeIT extends EndToEnd {

    @Test
    void theNodeLeadsAgainAndEachFeatureFindsItsRows() throws Exception {
        TestFolders.copy(TestFolders.FORMAT_2_NODE, ownBroker().data());
        BrokerApi api = FrozenNodeWriter.startNode(broker(), closeAfterTest(new ReservedPort()), "[site]", "")
                .api();

        assertThat(broker().log())
                .doesNotContain("founds the cluster", "in term 1\n")
                .contains("leads the cluster");
        assertThat(api.get("/queues/old.orders").path("depth").asInt()).isEqualTo(3);
        await("the former home")
                .until(() -> api.get("/queues/shared/homes")
                        .path("handover")
                        .toString()
                        .contains("far"));
        JsonNode audit = api.get("/audit");
        assertThat(audit.findValuesAsText("outcome")).contains("done", "refused");
        assertThat(audit.toString()).contains("resting", "Volvo");
        theParkedAndTheMendedMessageAreKnown();
        theFlowsGoOn();
        theMqttSessionGoesOn();
        theSelectorIsRemembered();
        assertThat(broker().log()).doesNotContain("ERROR");
    }

    @Test
    void theInterruptedReplayEnds() throws Exception {
        TestFolders.copy(TestFolders.FORMAT_2_REPLAY, ownBroker().data());
        broker().config(FrozenNodeWriter.KEEPING).start();

        var again = consume("again");
        again.expect("a", "b", "c");
        again.expectNothing();
    }

    private void theParkedAndTheMendedMessageAreKnown() throws Exception {
        BrokerApi api = broker().api();
        assertThat(api.get("/queues/parking/groups").toString()).contains("sold out");
        assertThat(api.search("group", "Volvo"))
                .anyMatch(found -> found.timeline().contains("mended"));
        api.act("/queues/parking/replay?since=2020-01-01T00:00:00Z&to=again");
        consume("again").expect("V70");
    }

    private void theFlowsGoOn() throws Exception {
        sender("parts").send("a", "c");
        consume("wholes").expect("[\"a\",\"b\",\"c\"]");
        assertThat(broker().api().get("/flows/resting").path("state").asText()).isEqualTo("stopped");
    }

    private void theMqttSessionGoesOn() throws Exception {
        try (MqttDevice device = new MqttDevice(broker().openWirePort())) {
            assertThat(device.sessionPresent).isTrue();
            assertThat(device.receive()).isEqualTo("open");
            device.publish(7, "hall/door", "a resend, by its packet id");
            device.publish(8, "commands", "start");
            assertThat(device.receive()).isEqualTo("start");
        }
        assertThat(broker().api().get("/retained").toString()).contains("hall/door", "open");
    }

    private void theSelectorIsRemembered() throws Exception {
        TextSender news = sender("topic://news").send("ordinary");
        news.jms().setPriority(9);
        news.send("urgent");
        assertThat(broker().api().texts("/queues/Consumer.desk.news")).containsExactly("urgent");
    }
}
