package io.waybill.e2e.flowcontrol;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.padded;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.network.LinkProxy;
import io.waybill.support.waiting.Background;
import io.waybill.support.waiting.Timeouts;
import jakarta.jms.JMSException;
import jakarta.jms.ResourceAllocationException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Backlogs larger than the heap, and the limits that all destinations share. */
@WaybillOnly("Configured in waybill.yaml, and run on a small heap")
class BacklogIT extends EndToEnd {

    private static final String SMALL_HEAP = "-Xmx64m -XX:+ExitOnOutOfMemoryError";
    private static final int BODY_BYTES = 16 * 1024;
    private static final int PER_MEGABYTE = 1024 * 1024 / BODY_BYTES;

    @Test
    void aPersistentBacklogOfSeveralHeapsHoldsUpNoOtherQueueAndDrainsAfterAKill() throws Exception {
        ownBroker().javaOptions(SMALL_HEAP).start();
        List<String> unread = numbered(queue + ".unread", 10);
        JmsClient client = client().options("jms.useAsyncSend=true").connect();
        for (String name : unread) {
            send(client.sender(name), 15 * PER_MEGABYTE);
        }

        client.sender(queue).send("flows");
        consume(queue).expect("flows");

        broker().killAndRestart();
        for (String name : unread) {
            expectEach(consume(name), 15 * PER_MEGABYTE);
        }
    }

    @Test
    void nonPersistentBodiesPastTheMemoryLimitWaitOnDisk() throws Exception {
        ownBroker().javaOptions(SMALL_HEAP).config("limits: {memory: 8mb}\n").start();
        TextSender sender = sender(queue).persistent(false);

        Background.run(() -> send(sender, 100 * PER_MEGABYTE)).join();
        sender.client().close();

        expectEach(consume(queue), 100 * PER_MEGABYTE);
    }

    @Test
    void aConsumerThatStopsReadingItsSocketDoesNotPullTheBacklogOntoTheHeap() throws Exception {
        ownBroker().javaOptions(SMALL_HEAP).start();
        send(client().options("jms.useAsyncSend=true").connect().sender(queue), 100 * PER_MEGABYTE);
        LinkProxy link = link();
        JmsClient deaf = client().via(link).prefetch(30_000).connect();
        link.holdReplies();
        Background subscribing = Background.run(() -> deaf.consume(queue));
        await("the link to be backed up").during(Duration.ofSeconds(1)).until(() -> !subscribing.isDone());

        sender(queue + ".other").send("flows");
        consume(queue + ".other").expect("flows");

        link.cut();
        expectEach(consume(queue), 100 * PER_MEGABYTE);
    }

    @Test
    void manyConsumersThatWantALargeMessageAtOnceDoNotExhaustTheHeap() throws Exception {
        ownBroker().javaOptions(SMALL_HEAP + " -XX:MaxDirectMemorySize=256m").start();
        List<JmsClient> clients = new ArrayList<>();
        TextSender sender = sender(queue);
        for (String label : numbered("m", 30)) {
            sender.send(padded(label, 3 << 20));
            clients.add(client().prefetch(1).connect());
        }
        JmsClient holder = client().connect();
        holder.consume(queue + "?consumer.exclusive=true&consumer.prefetchSize=0");
        List<TextReceiver> receivers = new ArrayList<>();
        for (JmsClient client : clients) {
            receivers.add(client.consume(queue));
        }

        holder.close();

        for (TextReceiver receiver : receivers) {
            receiver.awaitPrefetched(1);
        }
    }

    @Test
    void aMessageTooLargeForTheHeapFailsItsSendAndNothingElse() throws Exception {
        ownBroker().javaOptions(SMALL_HEAP).start();
        TextSender sender = sender(queue);

        assertThatThrownBy(() -> sender.send(padded("huge", 40 << 20))).isInstanceOf(JMSException.class);

        sender(queue).send(padded("large", 10 << 20));
        consume(queue).expect("large");
    }

    @Test
    void atTheSharedDiskLimitEachDestinationsOverflowApplies() throws Exception {
        ownBroker().config("""
                limits: {memory: 8mb, disk: 20mb}
                destinations:
                  - {queue: fail.>, overflow: fail}
                """).start();
        TextSender hog = sender("fail.hog");
        AtomicInteger held = new AtomicInteger();
        assertThatThrownBy(() -> {
                    for (String label : numbered("m", 40 * PER_MEGABYTE)) {
                        hog.send(padded(label, BODY_BYTES));
                        held.incrementAndGet();
                    }
                })
                .isInstanceOf(ResourceAllocationException.class);
        assertThat(held.get()).isBetween(18 * PER_MEGABYTE, 21 * PER_MEGABYTE);

        TextSender patient = sender(queue);
        Background sending = Background.run(() -> send(patient, 5));
        await("the producer to keep waiting").during(Timeouts.QUIET).until(() -> !sending.isDone());
        expectEach(consume("fail.hog"), held.get());

        sending.join();
        expectEach(consume(queue), 5);
    }

    private static void send(TextSender sender, int count) throws JMSException {
        for (String label : numbered("m", count)) {
            sender.send(padded(label, BODY_BYTES));
        }
        sender.client().roundTrip();
    }

    private static void expectEach(TextReceiver receiver, int count) throws JMSException {
        for (String label : numbered("m", count)) {
            receiver.expect(label);
        }
    }
}
