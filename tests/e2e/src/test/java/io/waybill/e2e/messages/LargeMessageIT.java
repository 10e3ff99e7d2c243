package io.waybill.e2e.messages;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.padded;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.e2e.messages.LargeSend.Way;
import io.waybill.support.ClassBroker;
import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.WithEveryClient;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.Messages;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.waiting.Background;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.TransactionRolledBackException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Isolated, because the clients need most of this JVM's heap. */
@Isolated
@WaybillOnly("Run on a small heap")
class LargeMessageIT extends EndToEnd {

    private static final int MB = 1 << 20;
    private static final String STORED = "(?s).*(RECEIPT|HTTP/1.1 201).*";

    /** A heap of 128 MB has a budget of 8 MB for large frames, and allows 32 MB for one. */
    private static final int OVER_THE_BUDGET = 10 * MB;

    private static final int OVER_THE_LIMIT = 33 * MB;

    @RegisterExtension
    static final ClassBroker BROKER = new ClassBroker(broker -> broker.javaOptions("-Xmx128m")
            .config("listeners: ['tcp://127.0.0.1:0', 'stomp://127.0.0.1:0', 'ws://127.0.0.1:0']"));

    @Test
    void aHundredMegabytesPassOverEveryProtocol() throws Exception {
        ownBroker().javaOptions("-Xmx640m").start();
        TextSender sender = sender(queue);
        BytesMessage bytes = sender.client().session().createBytesMessage();
        bytes.writeBytes(new byte[100 * MB]);
        sender.send(bytes);
        assertThat(send(Way.STOMP, "stomp", 100 * MB)).matches(STORED);
        assertThat(send(Way.HTTP, "http", 100 * MB)).matches(STORED);
        assertThat(send(Way.STOMP, "stomp", 100 * MB + 1)).contains("at most " + 100 * MB + " bytes");

        TextReceiver receiver = client().prefetch(0).consume(queue);
        assertThat(((BytesMessage) receiver.next()).getBodyLength()).isEqualTo(100 * MB);
        assertThat(receiver.next().getBody(String.class).length()).isEqualTo(100 * MB);
        var lease = (HttpURLConnection)
                URI.create("http://127.0.0.1:" + broker().httpPort() + "/api/v1/queues/" + queue + "/receive")
                        .toURL()
                        .openConnection();
        lease.setRequestMethod("POST");
        try (InputStream answer = lease.getInputStream()) {
            assertThat(answer.readNBytes(2000)).asString().contains("\"truncated\":false", "\"text\":\"http ");
            assertThat(answer.transferTo(OutputStream.nullOutputStream())).isGreaterThan(100 * MB - 2000);
        }
    }

    @Test
    void manySendersAtOnceDoNotExhaustTheHeap() throws Exception {
        List<String> labels = new ArrayList<>();
        List<Background> sending = new ArrayList<>();
        for (String label : numbered("jms", 10)) {
            TextSender sender = sender(queue);
            labels.add(label);
            sending.add(Background.run(() -> sender.send(padded(label, 5 * MB))));
        }
        for (Way way : Way.values()) {
            for (String label : numbered(way.name(), 8)) {
                labels.add(label);
                sending.add(Background.run(
                        () -> assertThat(send(way, label, 5 * MB)).matches(STORED)));
            }
        }
        for (Background each : sending) {
            each.join();
        }

        TextReceiver receiver = client().prefetch(1).consume(queue);
        List<String> received = new ArrayList<>();
        while (received.size() < labels.size()) {
            received.add(Messages.text(receiver.next()));
        }
        assertThat(received).containsExactlyInAnyOrderElementsOf(labels);
    }

    @ParameterizedTest
    @EnumSource
    void aSenderThatStopsHalfWayHoldsUpNobodyAndOneThatLeavesIsForgotten(Way way) throws Exception {
        try (LargeSend leaving = new LargeSend(way, broker(), queue, "never", OVER_THE_BUDGET)) {
            leaving.writeBody(OVER_THE_BUDGET - MB).giveUp();
        }
        try (LargeSend slow = new LargeSend(way, broker(), queue, "slow", OVER_THE_BUDGET)) {
            slow.writeBody(OVER_THE_BUDGET - MB);

            sender(queue).send("small", padded("large", MB));
            assertThat(slow.finish()).matches(STORED);
        }

        consume(queue).expect("small", "large", "slow");
    }

    @ParameterizedTest
    @EnumSource(names = {"STOMP", "HTTP", "HTTP_CHUNKED"})
    void aTextOverTheLimitIsRefusedWithTheLimit(Way way) throws Exception {
        assertThat(send(way, "huge", OVER_THE_LIMIT)).containsPattern("body may have at most \\d+ bytes");
    }

    @Test
    void whatFollowsALargeMessageKeepsItsOrderEvenIfTheSenderHangsUpAtOnce() throws Exception {
        String send = "SEND\ndestination:" + queue + "\npersistent:true\n\n";
        String frames = "CONNECT\n\n\0" + send + "before\0" + send + padded("first", 5 * MB) + "\0" + send
                + padded("second", 5 * MB) + "\0" + send + "after\0";
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), broker().stompPort())) {
            socket.getOutputStream().write(frames.getBytes(StandardCharsets.UTF_8));
            socket.shutdownOutput();

            consume(queue).expect("before", "first", "second", "after");
        }
    }

    @WithEveryClient
    void aJmsMessageOverTheLimitFailsItsSendAndTheConnectionGoesOn(ClientVersion version) throws Exception {
        TextSender sender = client().version(version).failover().connect().sender(queue);
        Message huge = sender.text(padded("huge", OVER_THE_LIMIT));

        // The newest client knows the limit, and does not even try.
        assertThatThrownBy(() -> sender.send(huge))
                .isInstanceOf(JMSException.class)
                .hasMessageFindingMatch("takes at most \\d+|larger than max allowed");

        sender.send("next");
        consume(queue).expect("next");
    }

    @Test
    void aTransactionThatLostAMessageOverTheLimitCannotCommit() throws Exception {
        TextSender sender =
                client().version(ClientVersion.V5_15_12).transacted().connect().sender(queue);
        sender.send("first", padded("huge", OVER_THE_LIMIT), "last");

        assertThatThrownBy(sender::commit)
                .isInstanceOf(TransactionRolledBackException.class)
                .hasMessageContaining("takes at most");

        sender.send("next").commit();
        consume(queue).expect("next");
    }

    private String send(Way way, String label, int bytes) throws Exception {
        try (LargeSend send = new LargeSend(way, broker(), queue, label, bytes)) {
            return send.finish();
        }
    }
}
