package io.waybill.e2e.consumers;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.text;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WithEveryClient;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.waiting.Background;
import io.waybill.support.waiting.Timeouts;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How many messages a consumer is sent ahead, down to none. */
class PrefetchIT extends EndToEnd {

    @ParameterizedTest
    @ValueSource(ints = {1, 5})
    void aConsumerIsSentItsPrefetchAndTheRestGoesToOthers(int prefetch) throws Exception {
        List<String> texts = numbered("m", 10);
        TextReceiver idle = client().prefetch(prefetch).consume(queue);
        sender(queue).send(texts);
        idle.awaitPrefetched(prefetch);

        consume(queue).expect(texts.subList(prefetch, 10));

        idle.expect(texts.subList(0, prefetch));
    }

    @Test
    void consumersWithRoomTakeTurns() throws Exception {
        TextReceiver first = consume(queue);
        TextReceiver second = consume(queue);

        sender(queue).send(numbered("m", 6));

        first.expect("m1", "m3", "m5");
        second.expect("m2", "m4", "m6");
    }

    @WithEveryClient
    void clientAcknowledgeCanHoldFarMoreThanThePrefetch(ClientVersion version) throws Exception {
        sender(queue).send(numbered("m", 50));
        TextReceiver holder = client().version(version).clientAck().prefetch(4).consume(queue);

        holder.expect(numbered("m", 50)).acknowledge();
        holder.disconnect();

        consume(queue).expectNothing();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 4})
    void aTransactionCanHoldFarMoreThanThePrefetch(int prefetch) throws Exception {
        sender(queue).send(numbered("m", 20)).send(numbered("n", 20));
        TextReceiver holder = client().transacted().prefetch(prefetch).consume(queue);

        holder.expect(numbered("m", 20));
        holder.commit();
        holder.expect(numbered("n", 20));
        holder.commit();
        holder.disconnect();

        consume(queue).expectNothing();
    }

    @WithEveryClient
    void atPrefetchZeroAConsumerIsSentOnlyWhatItAsksFor(ClientVersion version) throws Exception {
        TextReceiver puller = client().version(version).prefetch(0).consume(queue);
        sender(queue).send("a", "b", "c");

        puller.expect("a");

        consume(queue).expect("b", "c");
    }

    @WithEveryClient
    void atPrefetchZeroAnEmptyQueueAnswersWithNothing(ClientVersion version) throws Exception {
        TextReceiver puller = client().version(version).prefetch(0).consume(queue);

        assertThat(puller.jms().receiveNoWait()).isNull();
        assertThat(puller.jms().receive(100)).isNull();

        sender(queue).send("for another");
        consume(queue).expect("for another");
    }

    @Test
    void atPrefetchZeroATimeoutIsNotCutShort() throws Exception {
        TextReceiver puller = client().prefetch(0).consume(queue);
        long startNs = System.nanoTime();

        assertThat(puller.jms().receive(500)).isNull();

        assertThat(Duration.ofNanos(System.nanoTime() - startNs)).isGreaterThan(Duration.ofMillis(400));
    }

    @Test
    void atPrefetchZeroReceiveNoWaitGetsAWaitingMessage() throws Exception {
        sender(queue).send("a", "b");
        TextReceiver puller = client().prefetch(0).consume(queue);
        puller.expect("a");

        assertThat(text(puller.jms().receiveNoWait())).isEqualTo("b");
        assertThat(puller.jms().receiveNoWait()).isNull();
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 60_000})
    void atPrefetchZeroAWaitingReceiveGetsALaterMessage(long timeoutMs) throws Exception {
        TextReceiver puller = client().prefetch(0).consume(queue);
        Background receive = Background.run(
                () -> assertThat(text(puller.jms().receive(timeoutMs))).isEqualTo("late"));
        await("the receive to keep waiting").during(Timeouts.QUIET).until(() -> !receive.isDone());

        sender(queue).send("late");

        receive.join();
    }
}
