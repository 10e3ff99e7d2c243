package io.waybill.e2e.where;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.WhereResult;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every reason for which a message waits. */
@WaybillOnly("Classic has no trace")
class WaitingIT extends WithWhereBroker {

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void nobodyConsumesTheQueue(boolean persistent) throws Exception {
        String id = send(client().clientId(queue).connect().sender(queue).persistent(persistent), "a");

        WhereResult found = api().expect(id, "waiting", "no-consumer").says("consumer");

        assertThat(found.field("destination")).isEqualTo("queue://" + queue);
        assertThat(found.actorOf("sent")).contains(queue);
    }

    @Test
    void noConsumersSelectorMatches() throws Exception {
        JmsClient client = client().connect();
        client.session().createConsumer(client.destination(queue), "colour = 'red'");

        api().expect(send(sender(queue), "a"), "waiting", "no-matching-consumer")
                .says("selector");
    }

    @Test
    void everyConsumersPrefetchIsFull() throws Exception {
        TextSender sender = sender(queue).send("a");
        client().prefetch(1).consume(queue).awaitPrefetched(1);

        api().expect(send(sender, "b"), "waiting", "consumers-full").says("1 message in its buffer", "full");
    }

    @Test
    void itsGroupsOwnerHasStoppedPulling() throws Exception {
        sendInGroup(queue, "A", "A1");
        TextReceiver owner = client().clientId("owner-" + queue).prefetch(0).consume(queue);
        owner.expect("A1");
        owner.client().roundTrip();
        consume(queue);

        api().expect(sendInGroup(queue, "A", "A2"), "waiting", "consumers-full").says("owner-" + queue, "pull");
    }

    @Test
    void anOlderMessageOfItsGroupIsNotDone() throws Exception {
        String strict = "strict." + queue;
        String head = sendInGroup(strict, "Volvo", "V70");
        String behind = sendInGroup(strict, "Volvo", "C30");

        failOn(failingConsumer(strict), "V70");

        api().expect(head, "waiting", "retry-backoff");
        api().expect(behind, "waiting", "behind-group-head").says(head, "Volvo", "failed");
    }

    @Test
    void itFailedAndItsNextAttemptIsNotDue() throws Exception {
        String id = send(sender("strict." + queue), "a");

        failOn(failingConsumer("strict." + queue), "a");

        WhereResult found = api().expect(id, "waiting", "retry-backoff").says("again");
        assertThat(found.timeline()).containsSubsequence("sent", "delivered", "failed");
    }

    @Test
    void itsGroupIsParkedUntilAnOperatorRetriesIt() throws Exception {
        String parking = "park." + queue;
        String id = sendInGroup(parking, "Volvo", "V70");
        TextReceiver receiver = failingConsumer(parking);

        failOn(receiver, "V70");
        api().expect(id, "waiting", "group-parked").says("Volvo", "operator");

        api().act("/queues/" + parking + "/groups/Volvo/retry");
        receiver.expect("V70");
        receiver.commit();
        assertThat(api().expect(id, "consumed", "acknowledged").actorOf("rescheduled"))
                .contains("operator");
    }

    @Test
    void itsSenderHasNotCommitted() throws Exception {
        TextSender sender = client().transacted().connect().sender(queue);
        String id = send(sender, "a");
        api().expect(id, "waiting", "uncommitted").says("commit");

        sender.commit();

        assertThat(api().expect(id, "waiting", "no-consumer").timeline()).containsExactly("sent", "committed");
    }

    @Test
    void receivingIsPaused() throws Exception {
        consume(queue);
        api().act("/queues/" + queue + "/pause");
        String id = send(sender(queue), "a");
        api().expect(id, "waiting", "receive-paused").says("paused");

        api().act("/queues/" + queue + "/resume");

        api().expect(id, "in-flight", "held-by-consumer");
    }

    @Test
    void itsDurableSubscriberIsOffline() throws Exception {
        client().clientId(queue).connect().subscribeDurably(topic, "prices").disconnect();

        WhereResult found = api().expect(send(sender(topic), "a"), "waiting", "subscriber-offline")
                .says("prices");

        assertThat(found.field("subscription")).isEqualTo(queue + ":prices");
    }
}
