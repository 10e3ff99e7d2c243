package io.waybill.e2e.where;

import static io.waybill.support.client.Messages.redelivered;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.XaClient;
import io.waybill.support.network.LinkProxy;
import java.util.HexFormat;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Prepared XA branches, as an operator finds and decides them. */
@WaybillOnly("Classic has no trace, and shows branches only through JMX")
class InDoubtIT extends WithWhereBroker {
    private String request;
    private String result;
    private String name;

    @BeforeEach
    void leaveABranchInDoubt() throws Exception {
        request = send(sender(queue), "request");
        LinkProxy link = link();
        XaClient gone = client().via(link).connectXa();
        Xid xid = gone.prepared(() -> {
            gone.client().consume(queue).expect("request");
            result = send(gone.client().sender(queue + ".results"), "result");
        });
        link.cut();
        name = "86:" + HexFormat.of().formatHex(xid.getGlobalTransactionId()) + ":00ff";
    }

    @Test
    void whereNamesTheBranchAndTheApiRollsItBack() throws Exception {
        assertThat(api().expect(result, "waiting", "uncommitted").says(name).timeline())
                .containsExactly("sent", "prepared");
        assertThat(api().expect(request, "in-flight", "ack-uncommitted")
                        .says(name)
                        .timeline())
                .containsSubsequence("delivered", "prepared");
        JsonNode listed = api().get("/transactions")
                .valueStream()
                .filter(each -> each.path("xid").asText().equals(name))
                .findAny()
                .orElseThrow();
        assertThat(listed.path("sent").asInt()).isEqualTo(1);
        assertThat(listed.path("received").asInt()).isEqualTo(1);
        assertThat(listed.path("destinations"))
                .map(JsonNode::asText)
                .containsExactlyInAnyOrder("queue://" + queue, "queue://" + queue + ".results");

        api().act("/transactions/" + name + "/rollback");

        assertThat(api().expect(result, "gone", "rolled-back").actorOf("rolled-back"))
                .isEqualTo("operator");
        assertThat(redelivered(consume(queue).expect("request"))).isTrue();
        api().expect(request, "consumed", "acknowledged");
    }

    @Test
    void theCommandListsItAndCommitsItOnce() throws Exception {
        assertThat(waybill("transactions").exitsWith(0).out()).containsPattern(name + " .* 1 +1 .*queue://" + queue);

        waybill("transactions", "commit", name).exitsWith(0);

        assertThat(waybill("transactions", "rollback", name).exitsWith(1).err()).contains(name);
        api().expect(request, "consumed", "acknowledged");
        consume(queue + ".results").expect("result");
    }
}
