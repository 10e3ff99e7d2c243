package io.waybill.e2e.where;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.WhereResult;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import org.junit.jupiter.api.Test;

/** Messages that are scheduled, copied to several destinations, or dropped for a slow subscriber. */
@WaybillOnly("Classic has no trace")
class RoutedIT extends WithWhereBroker {

    @Test
    void aScheduledMessageWaitsForItsTime() throws Exception {
        String id = sendWith("AMQ_SCHEDULED_CRON", "0 0 29 2 *");

        WhereResult found = api().expect(id, "waiting", "scheduled").says("-02-2");

        assertThat(found.field("destination")).isEqualTo("queue://" + queue);
        assertThat(found.timeline()).containsExactly("scheduled");
    }

    @Test
    void aDelayedMessageHasOneTimelineFromItsScheduleToItsConsumer() throws Exception {
        String id = sendWith("AMQ_SCHEDULED_DELAY", "1");

        consume(queue).expect("a");

        assertThat(api().expect(id, "consumed", "acknowledged").timeline())
                .containsExactly("scheduled", "due", "delivered", "acknowledged");
    }

    @Test
    void eachCopyIsFoundInItsOwnPlace() throws Exception {
        String virtualTopic = "VirtualTopic." + queue;
        consume("Consumer.away." + virtualTopic).disconnect();
        TextReceiver present = consume("Consumer.here." + virtualTopic);

        String id = send(sender(queue + ",topic://" + virtualTopic), "a");
        present.expect("a");

        await("three copies")
                .untilAsserted(() -> assertThat(api().search("id", id))
                        .map(found -> found.field("destination") + " " + found.field("reason"))
                        .containsExactlyInAnyOrder(
                                "queue://" + queue + " no-consumer",
                                "queue://Consumer.away." + virtualTopic + " no-consumer",
                                "queue://Consumer.here." + virtualTopic + " acknowledged"));
    }

    @Test
    void theCopiesOfOneSendAreInATransactionOnlyIfItsSenderWas() throws Exception {
        consume(topic);
        String both = queue + "," + topic;
        TextSender transacted = client().transacted().connect().sender(both);

        String plain = send(sender(both), "plain");
        String committed = send(transacted, "committed");
        transacted.commit();

        assertThat(api().search("id", plain)).hasSize(2).allSatisfy(copy -> {
            assertThat(copy.timeline()).doesNotContain("committed");
            assertThat(copy.events("sent").toString()).doesNotContain("transaction");
        });
        assertThat(api().search("id", committed)).hasSize(2).allSatisfy(copy -> {
            assertThat(copy.timeline()).startsWith("sent", "committed");
            assertThat(copy.events("sent").toString()).contains("in a transaction");
        });
    }

    @Test
    void aSlowSubscriberLostItsOldestWaitingMessage() throws Exception {
        String limited = "topic://limited." + queue;
        TextReceiver slow = client().prefetch(1).consume(limited);
        TextSender sender = sender(limited).send("held");
        slow.awaitPrefetched(1);

        String oldest = send(sender, "oldest");
        String newest = send(sender, "newest");

        api().expect(oldest, "gone", "dropped-slow-subscriber").says("pending-limit");
        api().expect(newest, "waiting", "consumers-full");
    }

    private String sendWith(String property, String value) throws JMSException {
        TextSender sender = sender(queue);
        Message message = sender.text("a");
        message.setStringProperty(property, value);
        return send(sender, message);
    }
}
