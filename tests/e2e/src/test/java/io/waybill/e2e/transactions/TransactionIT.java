package io.waybill.e2e.transactions;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.redelivered;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.WithEveryClient;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.Messages;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.network.LinkProxy;
import jakarta.jms.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Local transactions. */
class TransactionIT extends EndToEnd {

    @WithEveryClient
    void sendsAppearAtCommitAndNeverAfterARollback(ClientVersion version) throws Exception {
        TextReceiver receiver = consume(queue);
        TextSender sender = client().version(version).transacted().connect().sender(queue);

        sender.send("rolled back").rollback();
        sender.send("a", "b").client().roundTrip();
        sender(queue).send("outside");
        receiver.expect("outside");
        sender.commit();

        receiver.expect("a", "b");
    }

    @WithEveryClient
    void rolledBackReceivesComeAgainOnceAndACommitSettlesThem(ClientVersion version) throws Exception {
        sender(queue).send("a", "b", "c");
        TextReceiver receiver = client().version(version).transacted().consume(queue);
        receiver.expect("a", "b");

        receiver.rollback();

        assertThat(receiver.next(3))
                .extracting(Messages::text, Messages::deliveryCount)
                .containsExactly(tuple("a", 2), tuple("b", 2), tuple("c", 1));
        receiver.commit();
        receiver.expectNothing();
        receiver.disconnect();
        sender(queue).send("end");
        consume(queue).expect("end");
    }

    @Test
    void aRolledBackMessageStaysWithItsConsumer() throws Exception {
        sender(queue).send("a");
        TextReceiver holder = client().transacted().consume(queue);
        holder.expect("a");
        TextReceiver other = consume(queue);

        holder.rollback();

        other.expectNothing();
        holder.expect("a");
    }

    @Test
    void aReceiveAndItsSendsCommitOrRollBackTogether() throws Exception {
        String output = queue + ".output";
        TextReceiver subscriber = consume(topic);
        sender(queue).send("order");
        TextReceiver worker = client().transacted().consume(queue);
        TextSender toQueue = worker.client().sender(output);
        TextSender toTopic = worker.client().sender(topic);

        worker.expect("order");
        toQueue.send("first try");
        toTopic.send("first try");
        worker.rollback();
        worker.expect("order");
        toQueue.send("second try");
        toTopic.send("second try");
        worker.commit();
        worker.disconnect();

        consume(output).expect("second try");
        subscriber.expect("second try");
        consume(queue).expectNothing();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTransactionLeftOpenIsRolledBack(boolean socketBreaks) throws Exception {
        String output = queue + ".output";
        sender(queue).send("order");
        LinkProxy link = link();
        TextReceiver worker = client().via(link).transacted().consume(queue);
        worker.expect("order");
        worker.client().sender(output).send("never committed").client().roundTrip();

        if (socketBreaks) {
            link.cut();
        } else {
            worker.disconnect();
        }

        assertThat(redelivered(consume(queue).expect("order"))).isTrue();
        consume(output).expectNothing();
    }

    @Test
    void aConsumerClosedInsideATransactionStillCommitsWhatItReceived() throws Exception {
        sender(queue).send("a", "b");
        TextReceiver receiver = client().transacted().consume(queue);
        receiver.expect("a");

        receiver.jms().close();
        receiver.commit();

        consume(queue).expect("b");
    }

    @Test
    void transactionsOnOneConnectionAreIndependent() throws Exception {
        JmsClient client = client().transacted().connect();
        TextSender first = client.sender(queue).send("first");
        TextSender second =
                client.newSession(Session.SESSION_TRANSACTED).sender(queue).send("second");

        first.rollback();
        second.commit();

        consume(queue).expect("second");
    }

    @Test
    void nonBlockingRedeliveryLetsLaterMessagesCommitFirst() throws Exception {
        sender(queue).send("fails", "fine");
        TextReceiver receiver =
                client().transacted().options("jms.nonBlockingRedelivery=true").consume(queue);
        receiver.expect("fails");
        receiver.awaitPrefetched(1);

        receiver.rollback();

        receiver.expect("fine");
        receiver.commit();
        receiver.expect("fails");
        receiver.commit();
        receiver.disconnect();
        consume(queue).expectNothing();
    }

    @Test
    @WaybillOnly("Classic stalls for 30 s partway through the receives")
    void aTransactionOfThousandsOfMessagesCommitsWhole() throws Exception {
        client().transacted().connect().sender(queue).send(numbered("m", 3000)).commit();
        TextReceiver receiver = client().transacted().consume(queue);

        receiver.expect(numbered("m", 3000));
        receiver.commit();
        receiver.disconnect();

        consume(queue).expectNothing();
    }
}
