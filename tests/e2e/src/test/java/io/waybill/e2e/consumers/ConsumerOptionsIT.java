package io.waybill.e2e.consumers;

import static io.waybill.support.client.Messages.numbered;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import org.junit.jupiter.api.Test;

/** What a consumer can ask for in its destination's name, and replies picked by correlation id. */
class ConsumerOptionsIT extends EndToEnd {

    @Test
    void aConsumerWithAHigherPriorityIsServedUntilItIsFull() throws Exception {
        TextReceiver low = consume(queue + "?consumer.priority=1");
        TextReceiver high = consume(queue + "?consumer.priority=5&consumer.prefetchSize=2");

        sender(queue).send("a", "b", "c", "d");

        low.expect("c", "d");
        high.expect("a", "b");
    }

    @Test
    void optionsAreNoPartOfTheName() throws Exception {
        TextReceiver picky = consume(queue + "?consumer.selector=JMSXGroupID%3D'B'");

        sender(queue + "?producer.windowSize=100000").sendInGroup("A", "a").sendInGroup("B", "b");

        assertThat(picky.expect("b").getJMSDestination()).hasToString("queue://" + queue);
        consume(queue).expect("a");
    }

    @Test
    @WaybillOnly("200 messages that nobody takes hide a match from Classic")
    void eachReplyIsFoundByItsCorrelationIdBehindABacklogOfUncollectedOnes() throws Exception {
        TextSender replies = client().transacted().connect().sender(queue);
        for (String id : numbered("abandoned-", 10_000)) {
            reply(replies, id);
        }
        replies.commit();
        JmsClient requester = client().connect();

        for (String id : numbered("request-", 100)) {
            boolean repliedFirst = id.hashCode() % 2 == 0;
            if (repliedFirst) {
                reply(replies, id).commit();
            }
            TextReceiver waiting = requester.consume(queue, "JMSCorrelationID = '" + id + "'");
            if (!repliedFirst) {
                reply(replies, id).commit();
            }
            waiting.expect(id);
            waiting.jms().close();
        }

        requester.consume(queue, "JMSCorrelationID = 'abandoned-9999'").expect("abandoned-9999");
        requester.consume(queue, "JMSCorrelationID = 'request-1'").expectNothing();
        consume(queue).expect("abandoned-1");
    }

    private static TextSender reply(TextSender sender, String correlationId) throws JMSException {
        Message reply = sender.text(correlationId);
        reply.setJMSCorrelationID(correlationId);
        return sender.send(reply);
    }
}
