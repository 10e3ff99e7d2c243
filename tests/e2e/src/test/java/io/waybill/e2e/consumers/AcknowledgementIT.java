package io.waybill.e2e.consumers;

import static io.waybill.support.client.Messages.deliveryCount;
import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.text;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.WithEveryClient;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.Messages;
import io.waybill.support.client.TextReceiver;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each acknowledgement mode settles what it should, and nothing more. */
class AcknowledgementIT extends EndToEnd {

    @WithEveryClient
    void autoAcknowledgeSettlesWhatWasReceived(ClientVersion version) throws Exception {
        sender(queue).send("a", "b", "c");
        TextReceiver first = client().version(version).consume(queue);

        first.expect("a", "b");
        first.disconnect();

        expectLeftOnQueue("c");
    }

    @WithEveryClient
    void clientAcknowledgeSettlesAllThatWasReceivedSoFar(ClientVersion version) throws Exception {
        sender(queue).send("a", "b", "c", "d");
        TextReceiver first = client().version(version).clientAck().consume(queue);

        first.expect("a", "b").acknowledge();
        first.expect("c");
        first.disconnect();

        expectLeftOnQueue("c", "d");
    }

    @WithEveryClient
    void individualAcknowledgeSettlesOnlyThatMessage(ClientVersion version) throws Exception {
        sender(queue).send("a", "b", "c", "d");
        TextReceiver first = client().version(version).individualAck().consume(queue);

        List<Message> received = first.next(4);
        received.get(3).acknowledge();
        received.get(1).acknowledge();
        first.disconnect();

        expectLeftOnQueue("a", "c");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void dupsOkKeepsMessagesFlowingPastThePrefetch(boolean onQueue) throws Exception {
        String destination = onQueue ? queue : topic;
        TextReceiver receiver =
                client().ackMode(Session.DUPS_OK_ACKNOWLEDGE).prefetch(10).consume(destination);

        sender(destination).send(numbered("m", 45));

        receiver.expect(numbered("m", 45));
        receiver.disconnect();
        consume(destination).expectNothing();
    }

    @WithEveryClient
    void optimizedAcknowledgementsSettleInBatchesAndAtClose(ClientVersion version) throws Exception {
        sender(queue).send(numbered("m", 45)).send("unread");
        TextReceiver first = client().version(version)
                .options("jms.optimizeAcknowledge=true")
                .prefetch(10)
                .consume(queue);

        first.expect(numbered("m", 45));
        first.jms().close();
        first.disconnect();

        expectLeftOnQueue("unread");
    }

    @Test
    void aListenerGetsEveryMessageInOrderAndSettlesIt() throws Exception {
        List<String> heard = new CopyOnWriteArrayList<>();
        TextReceiver listener = client().prefetch(10).consume(queue);
        listener.jms().setMessageListener(message -> heard.add(text(message)));

        sender(queue).send(numbered("m", 50));

        await("all messages").untilAsserted(() -> assertThat(heard).isEqualTo(numbered("m", 50)));
        listener.client().connection().stop();
        listener.disconnect();
        expectLeftOnQueue();
    }

    @WithEveryClient
    void recoverReplaysWhatIsUnacknowledgedOnce(ClientVersion version) throws Exception {
        sender(queue).send("a", "b", "c");
        TextReceiver receiver = client().version(version).clientAck().consume(queue);
        receiver.expect("a").acknowledge();
        receiver.expect("b");

        receiver.client().session().recover();

        assertThat(deliveryCount(receiver.expect("b"))).isEqualTo(2);
        receiver.expect("c").acknowledge();
        receiver.disconnect();
        expectLeftOnQueue();
    }

    @Test
    @WaybillOnly("Classic settles none of them, and tells the connection's exception listener")
    void aRangeFromAClientThatReorderedItsBufferSettlesOnlyItsEndsAndIsLogged() throws Exception {
        TextReceiver first = client().prefetch(10)
                .options(
                        "jms.alwaysSessionAsync=false",
                        "jms.optimizeAcknowledge=true",
                        "jms.optimizeAcknowledgeTimeOut=0")
                .consume(queue);
        first.client().connection().stop();
        List<String> seen = new CopyOnWriteArrayList<>();
        // What is buffered when the listener is set goes to the session's queue, which is served last.
        sender(queue).send("a", "b", "c");
        first.awaitPrefetched(3);
        first.jms().setMessageListener(message -> seen.add(text(message)));
        sender(queue).send("d", "e", "f", "g");
        first.awaitPrefetched(4);

        first.client().connection().start();

        assertThat(seen).containsExactly("d", "e", "f", "g", "a", "b", "c");
        first.disconnect();
        expectLeftOnQueue("a", "b", "e", "f", "g");
        assertThat(broker().log()).contains("acknowledged 7 messages in another order than they were sent to it");
    }

    private void expectLeftOnQueue(String... texts) throws JMSException {
        TextReceiver next = consume(queue);
        sender(queue).send("end");
        assertThat(next.next(texts.length)).map(Messages::text).containsExactly(texts);
        next.expect("end");
    }
}
