package io.waybill.e2e.messages;

import static io.waybill.support.client.Messages.padded;
import static io.waybill.support.client.Messages.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerFixture;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Delivery at a later time. Waiting for a cron entry would take a minute, so the openwire module's tests do that. */
class SchedulerIT extends EndToEnd {
    private static final String DELAY = "AMQ_SCHEDULED_DELAY";
    private static final String PERIOD = "AMQ_SCHEDULED_PERIOD";
    private static final String REPEAT = "AMQ_SCHEDULED_REPEAT";
    private static final long HOUR_MS = 3_600_000;

    @Test
    void aDelayedMessageComesNoSoonerThanAskedAndHoldsUpNoOther() throws Exception {
        TextReceiver receiver = consume(queue);
        TextSender sender = sender(queue);
        schedule(sender, "much later", Map.of(DELAY, HOUR_MS));
        sender.send("now");
        Message sent = schedule(sender, "later", Map.of(DELAY, 1200L, "colour", "red"));

        Message later = receiver.expect("now", "later");

        // Classic rounds the time of the send down to a whole second.
        assertThat(System.currentTimeMillis() - sent.getJMSTimestamp())
                .isGreaterThanOrEqualTo(BrokerFixture.isClassic() ? 200 : 1200);
        assertThat(later.getJMSMessageID()).isEqualTo(sent.getJMSMessageID());
        assertThat(later.getJMSDestination()).hasToString("queue://" + queue);
        assertThat(later.getStringProperty("colour")).isEqualTo("red");
        assertThat(later.getStringProperty("scheduledJobId")).isNotBlank();
        assertThat(later.propertyExists(DELAY)).isFalse();
    }

    @Test
    void twoRepeatsMakeThreeDeliveriesOfOneJobEachWithAnIdOfItsOwn() throws Exception {
        TextReceiver receiver = client().failover().consume(queue);

        schedule(sender(queue), "tick", Map.of(DELAY, 10L, PERIOD, 50L, REPEAT, 2));

        List<Message> ticks = receiver.next(3);
        assertThat(ticks).map(Message::getJMSMessageID).doesNotHaveDuplicates();
        assertThat(ticks)
                .map(tick -> tick.getStringProperty("scheduledJobId"))
                .containsOnly(ticks.get(0).getStringProperty("scheduledJobId"));
        assertThat(ticks.get(2).propertyExists(REPEAT)).isFalse();
        receiver.expectNothing();
    }

    @Test
    void aScheduleFollowsItsTransaction() throws Exception {
        TextReceiver receiver = consume(queue);
        TextSender sender = client().transacted().connect().sender(queue);
        schedule(sender, "rolled back", Map.of(DELAY, 1L));
        sender.rollback();
        schedule(sender, "committed", Map.of(DELAY, 1L));
        receiver.expectNothing();

        sender.commit();

        receiver.expect("committed");
    }

    @Test
    void aTopicsMessageGoesToThoseWhoSubscribeWhenItIsDue() throws Exception {
        JmsClient late = client().connect();
        schedule(sender(topic), "tick", Map.of(DELAY, 1L, PERIOD, 100L, REPEAT, 100));

        assertThat(late.consume(topic).expect("tick").getJMSDestination()).hasToString(topic);
    }

    @Test
    void theTimeToLiveStartsWhenItIsDue() throws Exception {
        Message sent = schedule(sender(queue).timeToLive(Duration.ofHours(1)), "a", Map.of(DELAY, 1100L));

        assertThat(consume(queue).expect("a").getJMSExpiration()).isGreaterThan(sent.getJMSExpiration());
    }

    @Test
    void aJobCanBeListedAndRemovedThroughTheManagementTopic() throws Exception {
        TextReceiver ticks = consume(queue);
        schedule(sender(queue), queue, Map.of(DELAY, HOUR_MS));
        TextSender management = sender("topic://ActiveMQ.Scheduler.Management");
        TextReceiver listing = consume(queue + ".jobs");
        Message browse = management.text("");
        browse.setStringProperty("AMQ_SCHEDULER_ACTION", "BROWSE");
        browse.setJMSReplyTo(management.client().destination(queue + ".jobs"));

        management.send(browse);
        Message job = listing.next();
        while (!text(job).equals(queue)) {
            job = listing.next();
        }
        schedule(
                management,
                "",
                Map.of("AMQ_SCHEDULER_ACTION", "REMOVE", "scheduledJobId", job.getStringProperty("scheduledJobId")));
        schedule(sender(queue), queue + " kept", Map.of(DELAY, 2 * HOUR_MS));
        management.send(browse);

        for (job = listing.next(); !text(job).equals(queue + " kept"); job = listing.next()) {
            assertThat(text(job)).isNotEqualTo(queue);
        }
        ticks.expectNothing();
    }

    @ParameterizedTest
    @CsvSource({
        "AMQ_SCHEDULED_DELAY, 999999999999999999, AMQ_SCHEDULED_DELAY must be",
        "AMQ_SCHEDULED_CRON, 0 0 30 2 *, never comes"
    })
    @WaybillOnly("Classic takes these, and the client itself refuses what does not parse")
    void aBadValueFailsTheSend(String property, String value, String cause) throws Exception {
        TextSender sender = sender(queue);

        assertThatThrownBy(() -> schedule(sender, "bad", Map.of(property, value)))
                .isInstanceOf(JMSException.class)
                .hasMessageContaining(cause);

        sender.send("good");
        consume(queue).expect("good");
    }

    /** Their bodies alone would not fit. */
    @Test
    @WaybillOnly("The heap is Waybill's")
    void manySchedulesFitASmallHeapAndSurviveAKill() throws Exception {
        ownBroker().javaOptions("-Xmx48m").start();
        TextSender bulk = client().transacted().connect().sender(queue + ".bulk");
        String body = padded("bulk", 1000);
        for (int n = 1; n <= 60_000; n++) {
            schedule(bulk, body, Map.of(DELAY, HOUR_MS + n));
            if (n % 5000 == 0) {
                bulk.commit();
            }
        }
        schedule(sender(queue), "once", Map.of(DELAY, 1500L));
        schedule(sender(queue + ".repeated"), "tick", Map.of(DELAY, 500L, PERIOD, 500L, REPEAT, 3));

        broker().killAndRestart();

        consume(queue).expect("once");
        TextReceiver ticks = consume(queue + ".repeated");
        assertThat(ticks.next(4)).map(Message::getJMSMessageID).doesNotHaveDuplicates();
        consume(queue + ".*").expectNothing();
        ticks.expectNothing();
    }

    private static Message schedule(TextSender sender, String text, Map<String, Object> properties)
            throws JMSException {
        Message message = sender.text(text);
        for (Map.Entry<String, Object> property : properties.entrySet()) {
            message.setObjectProperty(property.getKey(), property.getValue());
        }
        sender.send(message);
        return message;
    }
}
