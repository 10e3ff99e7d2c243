package io.waybill.e2e.stomp;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.ReceivedFrame;
import io.waybill.support.client.StompSocket;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Wildcards, lists, options, schedules and advisories, as STOMP spells them. */
class StompDestinationsIT extends OverStomp {
    private static final ObjectMapper JSON = new ObjectMapper();

    @Test
    void aWildcardSubscriberIsToldWhereEachMessageWasSent() throws Exception {
        StompSocket queues = stomp().subscribe(stompQueue + ".*", CLIENT);
        StompSocket topics = stomp().subscribe(stompTopic + ".>");

        stomp().send(stompQueue + ".a", "1").send(stompTopic + ".b.c", "2");

        ReceivedFrame fromQueue = queues.expect("1");
        assertThat(fromQueue.header("destination")).isEqualTo(stompQueue + ".a");
        assertThat(topics.expect("2").header("destination")).isEqualTo(stompTopic + ".b.c");
        queues.ack(fromQueue).disconnect();
        consume(queue + ".a").expectNothing();
    }

    @Test
    void eachPartOfAListHasItsOwnPrefix() throws Exception {
        StompSocket subscriber = stomp().subscribe(stompTopic);

        stomp().send(stompQueue + ".a," + stompTopic + "," + stompQueue + ".b", "x");

        assertThat(subscriber.expect("x").header("destination")).isEqualTo(stompTopic);
        StompSocket both = stomp().subscribe(stompQueue + ".a," + stompQueue + ".b");
        assertThat(List.of(both.expect("x"), both.expect("x")))
                .map(frame -> frame.header("destination"))
                .containsExactlyInAnyOrder(stompQueue + ".a", stompQueue + ".b");
    }

    @Test
    void aVirtualTopicsCopyNamesItsQueueAndItsTopic() throws Exception {
        StompSocket subscriber = stomp().subscribe("/queue/Consumer.A.VirtualTopic." + queue);

        stomp().send("/topic/VirtualTopic." + queue, "x");

        assertThat(subscriber.expect("x").headers())
                .containsEntry("destination", "/queue/Consumer.A.VirtualTopic." + queue)
                .containsEntry("original-destination", "/topic/VirtualTopic." + queue);
    }

    @Test
    void optionsAreNoPartOfTheName() throws Exception {
        StompSocket subscriber = stomp().subscribe(stompQueue + "?consumer.prefetchSize=10");

        stomp().send(stompQueue + "?a=b", "x");

        assertThat(subscriber.expect("x").header("destination")).isEqualTo(stompQueue);
    }

    @ParameterizedTest
    @ValueSource(strings = {"consumer.exclusive=true", "consumer.priority=5&consumer.prefetchSize=10"})
    @WaybillOnly("Classic reads these only from the activemq.* headers")
    void aSubscribersOptionsMayStandInTheName(String options) throws Exception {
        StompSocket other = stomp().subscribe(stompQueue);
        StompSocket preferred = stomp().subscribe(stompQueue + "?" + options);

        stomp().sendAll(stompQueue, "a", "b", "c");

        preferred.expect("a", "b", "c");
        other.disconnect();
    }

    @Test
    @WaybillOnly("Classic ignores the options")
    void aBadOptionIsNamed() throws Exception {
        StompSocket socket = stomp();

        assertThat(socket.refused("SUBSCRIBE", "id:s", "destination:" + stompQueue + "?consumer.priority=high")
                        .text())
                .contains("priority", "high");
        assertThat(socket.refused("SUBSCRIBE", "id:s", "destination:" + stompQueue + "?consumer.selector=%")
                        .text())
                .contains("consumer.selector=%");
    }

    @Test
    void scheduleHeadersDelayAndRepeatAMessage() throws Exception {
        StompSocket subscriber = stomp().subscribe(stompQueue);

        stomp().send(stompQueue, "never", "AMQ_SCHEDULED_DELAY:3600000")
                .send(
                        stompQueue,
                        "tick",
                        "AMQ_SCHEDULED_DELAY:10",
                        "AMQ_SCHEDULED_PERIOD:20",
                        "AMQ_SCHEDULED_REPEAT:1");

        assertThat(subscriber.expect("tick", "tick").headers())
                .containsKey("scheduledJobId")
                .doesNotContainKey("AMQ_SCHEDULED_DELAY");
        subscriber.expectNothing();
    }

    @ParameterizedTest
    @CsvSource({"DELAY, soon", "PERIOD, 1.5", "CRON, whenever", "CRON, 61 * * * *"})
    @WaybillOnly("Classic does not name the header")
    void aBadScheduleIsRefusedAndItsHeaderNamed(String name, String value) throws Exception {
        StompSocket socket = stomp();
        String header = "AMQ_SCHEDULED_" + name;

        assertThat(socket.refused("SEND", "destination:" + stompQueue, header + ":" + value)
                        .text())
                .contains(header);

        socket.send(stompQueue, "good").subscribe(stompQueue).expect("good");
    }

    @Test
    void anAdvisoryHasItsStructureAsJson() throws Exception {
        StompSocket advisories = stomp().subscribe("/topic/ActiveMQ.Advisory.Consumer.Queue." + queue);

        stomp().subscribe(stompQueue, "selector:a = 1").disconnect();

        ReceivedFrame added = advisories.next("MESSAGE");
        assertThat(added.headers())
                .containsEntry("type", "Advisory")
                .containsEntry("consumerCount", "1")
                .containsEntry("transformation", "jms-advisory-json");
        JsonNode consumer = JSON.readTree(added.text()).path("ConsumerInfo");
        assertThat(consumer.at("/destination/@class").asText()).isEqualTo("ActiveMQQueue");
        assertThat(consumer.at("/destination/string").asText()).isEqualTo(queue);
        assertThat(consumer.path("selector").asText()).endsWith("a = 1");
        JsonNode removed = JSON.readTree(advisories.next("MESSAGE").text()).at("/RemoveInfo/objectId");
        assertThat(removed.path("@class").asText()).isEqualTo("ConsumerId");
        assertThat(removed.path("connectionId").asText())
                .startsWith("ID:")
                .isEqualTo(consumer.at("/consumerId/connectionId").asText());
    }
}
