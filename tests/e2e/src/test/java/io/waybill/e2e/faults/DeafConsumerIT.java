package io.waybill.e2e.faults;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.padded;
import static io.waybill.support.client.Messages.redelivered;
import static io.waybill.support.client.Messages.text;
import static io.waybill.support.waiting.Timeouts.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.ClassBroker;
import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerApi;
import io.waybill.support.client.StompSocket;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.waiting.Background;
import io.waybill.support.waiting.Timeouts;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import org.apache.activemq.command.ActiveMQTopic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Consumers that subscribe and then never read their sockets, at a broker with a small heap. */
@WaybillOnly("Classic lets them block producers, or fill its heap")
class DeafConsumerIT extends EndToEnd {

    private static final int HEAP_MEGABYTES = 128;
    private static final int MEDIUM_CHARS = 200_000;
    private static final int LARGE_CHARS = 15 << 20;

    private static final int SLOW_READ_BYTES = 64 << 10;
    private static final long SLOW_READ_PAUSE_MS = 100;

    @RegisterExtension
    static final ClassBroker BROKER = new ClassBroker(broker -> broker.javaOptions("-Xmx" + HEAP_MEGABYTES + "m"));

    @Test
    void onAQueueItHoldsWhatItWasSentAndTheRestGoesToOthers() throws Exception {
        StompSocket deaf = subscriber("/queue/" + queue);
        TextSender sender = sender(queue);
        List<String> labels = numbered("m", 100);
        for (String label : labels) {
            sender.send(padded(label, MEDIUM_CHARS));
        }

        TextReceiver healthy = consume(queue);
        List<String> received = new ArrayList<>();
        while (!received.contains("m100")) {
            received.add(text(healthy.next()));
        }
        assertThat(received).doesNotContain("m1");

        deaf.close();
        healthy.next(labels.size() - received.size()).forEach(message -> {
            assertThat(redelivered(message)).isTrue();
            received.add(text(message));
        });
        assertThat(received).containsExactlyInAnyOrderElementsOf(labels);
    }

    @Test
    void onATopicItsBacklogGoesToDiskAndSlowsNobody() throws Exception {
        StompSocket deaf = subscriber("/topic/" + queue);
        TextReceiver healthy = consume(topic);
        TextSender sender = sender(topic).persistent(false);

        for (String label : numbered("m", (HEAP_MEGABYTES << 20) / MEDIUM_CHARS)) {
            sender.send(padded(label, MEDIUM_CHARS));
            healthy.expect(label);
        }

        BrokerApi api = broker().api();
        assertThat(api.metric("waybill_disk_bytes")).isGreaterThan(HEAP_MEGABYTES << 19);
        deaf.close();
        await("the backlog to go").until(() -> api.metric("waybill_disk_bytes") == 0);
    }

    @Test
    void largeMessagesGoToAFewAtATimeAndThoseWhoNeverReadMakeWay() throws Exception {
        rawConnection().logIn(0).subscribe(new ActiveMQTopic(queue));
        subscriber("/topic/" + queue);
        Socket slow = bareSubscriber("/topic/" + queue);
        List<Socket> waiting = new ArrayList<>();
        for (int i = 0; i < 10; i++) {
            waiting.add(bareSubscriber("/topic/" + queue + ".next"));
        }
        TextReceiver healthy = consume(queue);
        TextSender sender = sender(queue);

        sender(topic).send(padded("first", LARGE_CHARS));
        sender(topic + ".next").send(padded("next", LARGE_CHARS));

        sender.send("small");
        healthy.expect("small");
        assertThat(evictions()).isZero();
        int read = 0;
        for (; evictions() < 2; read += SLOW_READ_BYTES) {
            assertThat(read).as("bytes read before the deaf were closed").isLessThan(LARGE_CHARS - SLOW_READ_BYTES);
            slow.getInputStream().skipNBytes(SLOW_READ_BYTES);
            Thread.sleep(SLOW_READ_PAUSE_MS);
        }
        List<Background> readers = waiting.stream()
                .map(each -> Background.run(() -> each.getInputStream().skipNBytes(LARGE_CHARS)))
                .toList();
        slow.getInputStream().skipNBytes(LARGE_CHARS - read);
        for (Background reader : readers) {
            reader.join();
        }
        assertThat(evictions()).isEqualTo(2);
        assertThat(broker().log()).doesNotContain("ERROR");
    }

    private long evictions() throws IOException {
        return broker().log()
                .lines()
                .filter(line -> line.endsWith("of its messages in 10 s, while others waited for the memory"))
                .count();
    }

    private StompSocket subscriber(String destination) throws IOException {
        StompSocket socket = closeAfterTest(new StompSocket(broker().stompPort()));
        socket.connect("1.2");
        return socket.subscribe(destination, "ack:client");
    }

    /** For a test that counts bytes. */
    private Socket bareSubscriber(String destination) throws IOException {
        Socket socket = closeAfterTest(new Socket(InetAddress.getLoopbackAddress(), broker().stompPort()));
        socket.setSoTimeout((int) Timeouts.LIMIT.toMillis());
        String frames = "CONNECT\n\n\0SUBSCRIBE\nreceipt:r\ndestination:" + destination + "\n\n\0";
        socket.getOutputStream().write(frames.getBytes(UTF_8));
        Scanner answers = new Scanner(socket.getInputStream(), UTF_8);
        assertThat(answers.findWithinHorizon("RECEIPT", 0)).isNotNull();
        return socket;
    }
}
