package io.waybill.e2e.flowcontrol;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.padded;
import static io.waybill.support.client.Messages.text;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.ClassBroker;
import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.network.LinkProxy;
import io.waybill.support.waiting.Background;
import io.waybill.support.waiting.Timeouts;
import jakarta.jms.JMSException;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A destination at its own limit blocks, fails or drops sends, as its {@code overflow} says. */
@WaybillOnly("Configured in waybill.yaml")
class FlowControlIT extends EndToEnd {

    private static final String CONFIG = """
            destinations:
              - {queue: block.>, memory-limit: 1mb, disk-limit: 1mb, overflow: block}
              - {queue: fail.>, memory-limit: 1mb, disk-limit: 1mb, overflow: fail}
              - {queue: drop.>, memory-limit: 1mb, disk-limit: 1mb, overflow: drop}
            """;
    private static final int BODY_BYTES = 100_000;

    /** About ten bodies make the limit. Whether the one that crosses it is taken is the broker's choice. */
    private static final int FEWEST_THAT_FIT = 9;

    private static final int MOST_THAT_FIT = 11;

    @RegisterExtension
    static final ClassBroker BROKER = new ClassBroker(broker -> broker.config(CONFIG));

    private final String blocking = "block." + queue;
    private final String failing = "fail." + queue;
    private final String dropping = "drop." + queue;
    private final AtomicInteger sent = new AtomicInteger();

    enum Producer {
        SYNCHRONOUS(40, "jms.alwaysSyncSend=true"),
        WINDOWED(40, "jms.useAsyncSend=true&jms.producerWindowSize=200000"),
        // Only the socket can hold this one back, and its buffers take many megabytes first.
        ASYNCHRONOUS(800, "jms.useAsyncSend=true");

        final int moreThanFits;
        final String options;

        Producer(int moreThanFits, String options) {
            this.moreThanFits = moreThanFits;
            this.options = options;
        }
    }

    @ParameterizedTest
    @CsvSource({
        "SYNCHRONOUS, true", "WINDOWED, true", "ASYNCHRONOUS, true",
        "SYNCHRONOUS, false", "WINDOWED, false", "ASYNCHRONOUS, false"
    })
    void aFullQueueBlocksOnlyItsOwnProducersUntilItIsDrained(Producer producer, boolean persistent) throws Exception {
        TextSender sender =
                client().options(producer.options).connect().sender(blocking).persistent(persistent);
        Background sending = sendInBackground(sender, producer.moreThanFits);
        awaitBlocked(sending);

        sender(queue).send("flows");
        consume(queue).expect("flows");
        assertThat(sending.isDone()).isFalse();

        expectEach(consume(blocking), producer.moreThanFits);
        sending.join();
    }

    @ParameterizedTest
    @EnumSource(Producer.class)
    void aConsumerOnABlockedProducersConnectionCanDrainTheQueue(Producer producer) throws Exception {
        JmsClient client = client().options(producer.options).prefetch(2).connect();
        TextReceiver receiver = client.newSession(Session.SESSION_TRANSACTED).consume(blocking);
        Background sending = sendInBackground(client.sender(blocking), producer.moreThanFits);
        await("the producer to stop or finish").until(this::sendsHavePaused);

        Background.run(() -> {
                    for (String label : numbered("m", producer.moreThanFits)) {
                        receiver.expect(label);
                        receiver.commit();
                    }
                })
                .join();

        sending.join();
    }

    @Test
    void aConsumerOpensBehindTheUnreadSendsOfABlockedProducerAndMakesRoom() throws Exception {
        Producer producer = Producer.ASYNCHRONOUS;
        JmsClient client = client().options(producer.options).connect();
        Background sending = sendInBackground(client.sender(blocking), producer.moreThanFits);
        awaitBlocked(sending);

        Background.run(() -> expectEach(
                        client.newSession(Session.AUTO_ACKNOWLEDGE).consume(blocking), producer.moreThanFits))
                .join();

        sending.join();
    }

    @ParameterizedTest
    @EnumSource(names = {"SYNCHRONOUS", "WINDOWED"})
    void otherProducersOnABlockedProducersConnectionGoOn(Producer producer) throws Exception {
        JmsClient client = client().options(producer.options).connect();
        TextSender other = client.newSession(Session.AUTO_ACKNOWLEDGE).sender(queue);
        Background sending = sendInBackground(client.sender(blocking), producer.moreThanFits);
        awaitBlocked(sending);

        Background.run(() -> other.send("flows")).join();

        consume(queue).expect("flows");
        expectEach(consume(blocking), producer.moreThanFits);
    }

    @Test
    void aTransactionBlocksAtCommit() throws Exception {
        client().transacted()
                .connect()
                .sender(blocking)
                .send(padded("fills it", 12 * BODY_BYTES))
                .commit();
        TextSender transacted = client().transacted().connect().sender(blocking);
        transacted
                .send(padded("a", BODY_BYTES), padded("b", BODY_BYTES))
                .client()
                .roundTrip();

        Background commit = Background.run(transacted::commit);

        await("the commit to keep waiting").during(Timeouts.QUIET).until(() -> !commit.isDone());
        consume(blocking).expect("fills it", "a", "b");
        commit.join();
    }

    @Test
    void aBacklogDrainsAfterItsBlockedProducerHasGone() throws Exception {
        LinkProxy link = link();
        awaitBlocked(sendInBackground(client().via(link).connect().sender(blocking), 40));
        assertThat(sent.get()).isBetween(FEWEST_THAT_FIT, MOST_THAT_FIT);

        link.cut();

        expectEach(consume(blocking), sent.get());
    }

    @ParameterizedTest
    @CsvSource({"V6_3_3, true", "V6_3_3, false", "V5_15_12, true", "V5_8_0, true"})
    void aFullQueueThatFailsRefusesSendsUntilItIsDrained(ClientVersion version, boolean persistent) throws Exception {
        JmsClient client =
                client().version(version).options("jms.alwaysSyncSend=true").connect();
        TextSender sender = client.sender(failing).persistent(persistent);

        assertThatThrownBy(() -> send(sender, 40))
                .isInstanceOf(ResourceAllocationException.class)
                .hasMessageContaining(failing);

        assertThat(sent.get()).isBetween(FEWEST_THAT_FIT, MOST_THAT_FIT);
        TextReceiver receiver = consume(failing);
        expectEach(receiver, sent.get());
        receiver.client().roundTrip();
        sender.send(padded("accepted", BODY_BYTES));
        receiver.expect("accepted");
    }

    @Test
    void aRefusedAsynchronousSendIsReportedToTheExceptionListener() throws Exception {
        JmsClient client = client().options(Producer.WINDOWED.options).connect();
        List<JMSException> reported = new CopyOnWriteArrayList<>();
        client.connection().setExceptionListener(reported::add);

        sendInBackground(client.sender(failing), 40).join();

        await("a refusal").until(() -> !reported.isEmpty());
        assertThat(reported.get(0)).isInstanceOf(ResourceAllocationException.class);
    }

    @Test
    void aTransactionThatSendsToAFullQueueThatFailsLeavesNothingAnywhere() throws Exception {
        assertThatThrownBy(() -> send(sender(failing), 40)).isInstanceOf(ResourceAllocationException.class);
        JmsClient client = client().transacted().connect();
        client.sender(queue).send("goes with it");
        client.sender(failing).send(padded("refused", BODY_BYTES));

        assertThatThrownBy(client.session()::commit).isInstanceOf(JMSException.class);

        consume(queue).expectNothing();
    }

    @ParameterizedTest
    @CsvSource({"SYNCHRONOUS, true", "SYNCHRONOUS, false", "WINDOWED, false"})
    void aFullQueueThatDropsConfirmsSendsAndDiscardsThem(Producer producer, boolean persistent) throws Exception {
        TextSender sender =
                client().options(producer.options).connect().sender(dropping).persistent(persistent);
        sendInBackground(sender, producer.moreThanFits).join();
        sender.client().roundTrip();

        TextReceiver receiver = consume(dropping);
        expectEach(receiver, FEWEST_THAT_FIT);
        receiver.client().roundTrip();
        sender.send("end");

        int kept = FEWEST_THAT_FIT;
        while (!text(receiver.next()).equals("end")) {
            kept++;
        }
        assertThat(kept).isLessThanOrEqualTo(MOST_THAT_FIT);
    }

    private void send(TextSender sender, int count) throws JMSException {
        for (String label : numbered("m", count)) {
            sender.send(padded(label, BODY_BYTES));
            sent.incrementAndGet();
        }
    }

    private Background sendInBackground(TextSender sender, int count) {
        return Background.run(() -> send(sender, count));
    }

    private void awaitBlocked(Background sending) {
        await("the producer to stop").until(this::sendsHavePaused);
        assertThat(sending.isDone())
                .as("the producer ended after %s sends", sent)
                .isFalse();
    }

    private boolean sendsHavePaused() throws InterruptedException {
        int before = sent.get();
        Thread.sleep(Timeouts.QUIET.toMillis());
        return before >= FEWEST_THAT_FIT && sent.get() == before;
    }

    private static void expectEach(TextReceiver receiver, int count) throws JMSException {
        for (String label : numbered("m", count)) {
            receiver.expect(label);
        }
    }
}
