package io.waybill.e2e.where;

import static io.waybill.support.client.Messages.numbered;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerApi;
import io.waybill.support.broker.WhereResult;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.client.XaClient;
import io.waybill.support.process.Program;
import jakarta.jms.Message;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@WaybillOnly("Classic has no trace")
class OlderThanTheTraceIT extends EndToEnd {

    @TempDir
    Path folder;

    @Test
    void whateverTheBrokerHoldsIsFoundAfterTheTraceIsDeleted() throws Exception {
        ownBroker().config("trace: {search: [orderId]}").start();
        TextSender sender = sender(queue);
        Message order = sender.grouped("volvo", "order");
        order.setJMSCorrelationID("c-7");
        order.setIntProperty("orderId", 7007);
        String id = WithWhereBroker.send(sender, order);
        TextSender many = client().transacted().connect().sender(queue).send(numbered("m", 3000));
        many.client().session().commit();
        client().clientId("a").connect().subscribeDurably(topic, "n").disconnect();
        client().clientId("b").connect().subscribeDurably(topic, "n").disconnect();
        String published = WithWhereBroker.send(sender(topic), "price");
        Message later = sender.text("later");
        later.setLongProperty("AMQ_SCHEDULED_DELAY", 3_600_000);
        String scheduled = WithWhereBroker.send(sender, later);
        String failing = WithWhereBroker.send(sender(queue + ".bad"), "poison");
        XaClient xa = client().connectXa();
        String[] prepared = {""};
        xa.prepared(() -> prepared[0] = WithWhereBroker.send(xa.client().sender(queue), "in doubt"));
        restartWithoutATrace();
        BrokerApi api = broker().api();

        WhereResult found = api.expect(id, "waiting", "no-consumer");
        assertThat(found.timeline()).containsExactly("sent", "gap");
        assertThat(List.of(
                        api.search("correlationId", "c-7"),
                        api.search("group", "volvo"),
                        api.search("orderId", "7007")))
                .containsOnly(List.of(found));
        api.expect(scheduled, "waiting", "scheduled");
        api.expect(prepared[0], "waiting", "uncommitted");
        assertThat(api.search("id", published))
                .map(each -> each.field("subscription"))
                .containsExactly("a:n", "b:n");

        client().clientId("a").connect().subscribeDurably(topic, "n").expect("price");
        assertThat(api.expect(published, "waiting", "subscriber-offline").field("subscription"))
                .isEqualTo("b:n");
        TextReceiver receiver = client().transacted().maximumRedeliveries(0).consume(queue + ".bad");
        WithWhereBroker.failOn(receiver, "poison");
        assertThat(api.expect(failing, "dead-lettered", "retries-exhausted").timeline())
                .startsWith("sent", "gap", "delivered")
                .endsWith("dead-lettered");

        String newer = WithWhereBroker.send(sender(queue), sender(queue).grouped("volvo", "newer"));
        assertThat(api.search("group", "volvo")).map(each -> each.field("id")).containsExactly(id, newer);
        var newest = api.get("/messages?group=volvo&limit=1");
        assertThat(newest.path("messages"))
                .map(each -> each.path("id").asText())
                .containsExactly(newer);
        assertThat(newest.path("more").asBoolean()).isTrue();
        assertThat(waybill("where", "7007").exitsWith(0).out()).contains(id);
    }

    @Test
    void aPropertyThatBecameSearchableLaterFindsHeldMessagesForThoseWhoMayReadThem() throws Exception {
        ownBroker().start();
        for (String name : List.of("mine", "theirs")) {
            TextSender sender = sender(name);
            Message order = sender.text("order");
            order.setStringProperty("orderId", "7007");
            sender.send(order);
        }
        broker().stop();
        broker().config("""
                trace: {search: [orderId]}
                security:
                  users: [{name: ann, password: pw, groups: [readers]}]
                  rights: [{queue: mine, read: [readers]}]
                """).start();

        assertThat(broker().api().as("ann", "pw").get("/messages?orderId=7007").toString())
                .contains("queue://mine")
                .doesNotContain("theirs");
    }

    /** A salvage compacts the log, as time would, so that a new trace cannot catch up from it. */
    private void restartWithoutATrace() throws Exception {
        broker().stop();
        Path saved = folder.resolve("compacted");
        Program.waybill("store", "salvage", broker().data().toString(), saved.toString())
                .output();
        try (Stream<Path> files = Files.list(saved.resolve("trace"))) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
        broker().data(saved).start();
    }
}
