package io.waybill.compatibility;

import static io.waybill.compatibility.fixture.Messages.numbered;
import static io.waybill.compatibility.fixture.Messages.redelivered;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.waybill.compatibility.fixture.Client;
import io.waybill.compatibility.fixture.ClientVersion;
import io.waybill.compatibility.fixture.EndToEnd;
import io.waybill.compatibility.fixture.Link;
import io.waybill.compatibility.fixture.Messages;
import io.waybill.compatibility.fixture.Receiver;
import io.waybill.compatibility.fixture.Sender;
import io.waybill.compatibility.fixture.WaybillOnly;
import io.waybill.compatibility.fixture.WithEveryClient;
import jakarta.jms.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Local transactions. */
class TransactionIT extends EndToEnd {

    @WithEveryClient
    void sendsAppearAtCommitAndNeverAfterARollback(ClientVersion version) throws Exception {
        Receiver receiver = consume(queue);
        Sender sender = client().version(version).transacted().connect().sender(queue);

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
        Receiver receiver = client().version(version).transacted().consume(queue);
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
        Receiver holder = client().transacted().consume(queue);
        holder.expect("a");
        Receiver other = consume(queue);

        holder.rollback();

        other.expectNothing();
        holder.expect("a");
    }

    @Test
    void aReceiveAndItsSendsCommitOrRollBackTogether() throws Exception {
        String output = queue + ".output";
        Receiver subscriber = consume(topic);
        sender(queue).send("order");
        Receiver worker = client().transacted().consume(queue);
        Sender toQueue = worker.client().sender(output);
        Sender toTopic = worker.client().sender(topic);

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
        Link link = link();
        Receiver worker = client().via(link).transacted().consume(queue);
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
        Receiver receiver = client().transacted().consume(queue);
        receiver.expect("a");

        receiver.jms().close();
        receiver.commit();

        consume(queue).expect("b");
    }

    @Test
    void transactionsOnOneConnectionAreIndependent() throws Exception {
        Client client = client().transacted().connect();
        Sender first = client.sender(queue).send("first");
        Sender second =
                client.newSession(Session.SESSION_TRANSACTED).sender(queue).send("second");

        first.rollback();
        second.commit();

        consume(queue).expect("second");
    }

    @Test
    void nonBlockingRedeliveryLetsLaterMessagesCommitFirst() throws Exception {
        sender(queue).send("fails", "fine");
        Receiver receiver =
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
        Receiver receiver = client().transacted().consume(queue);

        receiver.expect(numbered("m", 3000));
        receiver.commit();
        receiver.disconnect();

        consume(queue).expectNothing();
    }
}
