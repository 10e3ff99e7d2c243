package io.waybill.e2e.stomp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.client.ReceivedFrame;
import io.waybill.support.client.StompSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Connecting, framing, escaping and heart-beats. */
class StompFramesIT extends OverStomp {

    @ParameterizedTest
    @CsvSource({"'1.0',1.0", "'1.0,1.1',1.1", "'1.2,1.0,1.1',1.2", "'1.1,2.0',1.1"})
    void theNewestCommonVersionIsChosen(String accepted, String chosen) throws Exception {
        assertThat(socket().connect(accepted).header("version")).isEqualTo(chosen);
    }

    @Test
    void theSessionIsTheClientIdUnescapedAndHeartBeatsAreMirrored() throws Exception {
        ReceivedFrame connected = socket().connect("1.2", "client-id:a:" + queue, "heart-beat:50000,90000");

        assertThat(connected.headers())
                .containsEntry("session", "a:" + queue)
                .containsEntry("heart-beat", "90000,50000");
    }

    @Test
    void aStompFrameConnectsToo() throws Exception {
        StompSocket client = socket();
        client.write(StompSocket.frame("STOMP", "", "accept-version:1.2", "host:localhost"));

        assertThat(client.next("CONNECTED").header("version")).isEqualTo("1.2");
    }

    @Test
    void aMessageHasItsUsualHeadersAndTheFirstOfARepeatedOne() throws Exception {
        ReceivedFrame message = stomp().send(queue, "a", "colour:red", "colour:blue")
                .subscribe(stompQueue)
                .expect("a");

        assertThat(message.headers())
                .containsAllEntriesOf(Map.of(
                        "destination",
                        stompQueue,
                        "subscription",
                        "s",
                        "expires",
                        "0",
                        "priority",
                        "4",
                        "colour",
                        "red"))
                .containsKeys("timestamp", "message-id")
                .doesNotContainKeys("persistent", "redelivered", "content-length", "ack", "receipt");
    }

    @Test
    void framesMayBeCutAnywhereAndHaveHeartBeatsBetweenThem() throws Exception {
        StompSocket client = stomp();
        String frames = "\n\r\nSEND\r\ndestination:" + stompQueue + "\r\nname:Åsa\r\n\r\nfirst €\0\n\n"
                + StompSocket.frame("SEND", "a\0b", "destination:" + stompQueue, "content-length:3");
        for (byte each : frames.getBytes(UTF_8)) {
            client.write(new byte[] {each});
        }

        assertThat(client.subscribe(stompQueue).expect("first €").header("name"))
                .isEqualTo("Åsa");
        assertThat(client.expect("a\0b").header("content-length")).isEqualTo("3");
    }

    @Test
    void aBodyOfManyMegabytesArrivesWhole() throws Exception {
        String body = "0123456789".repeat(1_000_000);

        ReceivedFrame message =
                stomp().send(stompQueue, body).subscribe(stompQueue).next("MESSAGE");

        assertThat(body.equals(message.text())).isTrue();
    }

    @Test
    void eachVersionGetsItsOwnEscapes() throws Exception {
        StompSocket v11 = stompVersion("1.1").subscribe(stompTopic);
        StompSocket v12 = stomp().subscribe(stompTopic);

        stomp().send(stompTopic, "a", "path:C\\c\\\\tmp", "lines:a\\nb\\rc", "padded: x ");

        assertThat(v12.expect("a").headers())
                .containsAllEntriesOf(Map.of("path", "C\\c\\\\tmp", "lines", "a\\nb\\rc", "padded", " x "));
        assertThat(v11.expect("a").headers()).containsAllEntriesOf(Map.of("path", "C\\c\\\\tmp", "lines", "a\\nb\rc"));
    }

    @Test
    @WaybillOnly("Classic unescapes 1.0 headers, and lets a line break end one")
    void version10HeadersAreNeitherUnescapedNorBrokenByALineBreak() throws Exception {
        stompVersion("1.0").send(stompQueue, "a", "path:C:\\new\\customers");
        stomp().send(stompQueue, "b", "note:one\\n\\nforged\\cyes");
        StompSocket receiver = stompVersion("1.0").subscribe(stompQueue);

        assertThat(receiver.expect("a").header("path")).isEqualTo("C:\\new\\customers");
        assertThat(receiver.expect("b").header("note")).isEqualTo("one\\n\\nforged:yes");
    }

    @Test
    void pipelinedFramesGetTheirReceiptsInOrder() throws Exception {
        StompSocket client = stomp();
        var frames = new StringBuilder();
        for (int i = 0; i < 100; i++) {
            frames.append(StompSocket.frame(
                    "SEND", "m", "destination:" + stompQueue, "persistent:" + (i % 3 == 0), "receipt:" + i));
        }
        client.write(frames + StompSocket.frame("DISCONNECT", "", "receipt:100"));

        for (int i = 0; i <= 100; i++) {
            assertThat(client.next("RECEIPT").header("receipt-id")).isEqualTo("" + i);
        }
    }

    @Test
    void aClientThatPromisedHeartBeatsAndFallsSilentIsDropped() throws Exception {
        stomp("heart-beat:300,0").expectClosed();
    }

    @Test
    void heartBeatsAloneKeepAConnectionOpen() throws Exception {
        StompSocket client = stomp("heart-beat:1000,100");
        // The broker's own beats pace the client's, for longer than its patience of 2 s.
        for (int i = 0; i < 28; i++) {
            client.expectHeartBeat();
            client.write("\n");
        }

        client.send(stompQueue, "still here");
    }

    @Test
    @WaybillOnly("Classic checks on a fixed period, so a message can put off the next beat")
    void aHeartBeatFollowsAMessageWithinTheInterval() throws Exception {
        StompSocket receiver = stomp("heart-beat:0,500").subscribe(stompQueue);
        StompSocket sender = stomp();
        List<Long> silencesMs = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            sender.send(stompQueue, "m");
            receiver.expect("m");
            long start = System.nanoTime();
            receiver.expectHeartBeat();
            silencesMs.add(Duration.ofNanos(System.nanoTime() - start).toMillis());
        }

        // The median, because a busy machine may hold up either process now and then.
        Collections.sort(silencesMs);
        assertThat(silencesMs.get(2)).isLessThanOrEqualTo(600);
    }
}
