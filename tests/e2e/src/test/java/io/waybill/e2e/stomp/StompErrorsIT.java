package io.waybill.e2e.stomp;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.client.ReceivedFrame;
import io.waybill.support.client.StompSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class StompErrorsIT extends OverStomp {

    @ParameterizedTest
    @CsvSource({
        "SEND,x:y,SEND received without a Destination specified!",
        "COMMIT,transaction:x,Invalid transaction id\\c x",
        "ABORT,transaction:x,Invalid transaction id\\c x",
        "SUBSCRIBE,destination:/queue/x,SUBSCRIBE received without a subscription id!",
        "UNSUBSCRIBE,id:x,No subscription matched.",
        "ACK,id:x,Unexpected ACK received",
        "NACK,id:x,Unexpected NACK received"
    })
    void aWrongFrameGetsAnErrorAndTheConnectionGoesOn(String command, String header, String message) throws Exception {
        StompSocket client = stomp();

        assertThat(client.refused(command, header).header("message")).startsWith(message);

        client.send(stompQueue, "a").subscribe(stompQueue).expect("a");
    }

    @Test
    void aQueueCannotHaveADurableSubscription() throws Exception {
        ReceivedFrame error = stomp("client-id:" + queue)
                .refused("SUBSCRIBE", "id:s", "destination:" + stompQueue, "activemq.subscriptionName:n");

        assertThat(error.header("message")).contains("durabl");
    }

    @Test
    void anUnknownCommandClosesTheConnection() throws Exception {
        StompSocket client = stomp();
        client.write(StompSocket.frame("FETCH", ""));

        assertThat(client.next("ERROR").header("message")).isEqualTo("Unknown STOMP action\\c FETCH");
        client.expectClosed();
    }

    @Test
    void aFrameBeforeConnectClosesTheConnection() throws Exception {
        StompSocket client = socket();
        client.write(StompSocket.frame("SEND", "a", "destination:" + stompQueue));

        client.next("ERROR");
        client.expectClosed();
    }

    @Test
    void aClientIdThatIsInUseClosesOnlyTheNewcomer() throws Exception {
        StompSocket holder = stomp("client-id:" + queue);
        StompSocket newcomer = socket();
        newcomer.write(StompSocket.frame("CONNECT", "", "client-id:" + queue));

        assertThat(newcomer.next("ERROR").header("message")).contains("already connected");
        newcomer.expectClosed();
        holder.send(stompQueue, "a");
    }

    @ParameterizedTest
    @WaybillOnly("Classic answers with a stack trace, closes the socket without a word, or ignores the mistake")
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "SEND|expires:1700000000000.5|The expires header must be a whole number, and is '1700000000000.5'",
                "SEND|JMSXGroupSeq:4294967296|The JMSXGroupSeq header must be at most 2147483647, and is 4294967296",
                "CONNECT|accept-version:1.2|Already connected.",
                "SEND|amq-msg-type:map|The amq-msg-type header must be text or bytes, and is 'map'",
                "SUBSCRIBE|ack:manual|The ack header must be auto, client or client-individual, and is 'manual'",
                "SUBSCRIBE|activemq.prefetchSize:0|The activemq.prefetchSize header must be at least 1, and is 0"
            })
    void aBadHeaderIsNamedInPlainWords(String command, String header, String words) throws Exception {
        StompSocket client = stomp();

        assertThat(client.refused(command, "id:s", "destination:" + stompQueue, header)
                        .text())
                .isEqualTo(words);

        client.send(stompQueue, "a").subscribe(stompQueue).expect("a");
    }

    static Stream<Arguments> brokenFrames() {
        return Stream.of(
                Arguments.of("lacks one: no colon", "SEND\nno colon\n\n\0"),
                Arguments.of("NUL came before the blank line", "SEND\ndestination:x\n\0"),
                Arguments.of("must be a number of bytes", "SEND\ncontent-length:-1\n\n\0"),
                Arguments.of("bytes and not characters", "SEND\ndestination:x\ncontent-length:1\n\n€\0"),
                Arguments.of("at most 104857600 bytes", "SEND\ncontent-length:104857601\n\n"),
                Arguments.of("at most 32768 bytes", "SEND\nlong:" + "x".repeat(40_000)),
                Arguments.of("at most 1000 headers", "SEND\n" + "a:b\n".repeat(1001)),
                Arguments.of("1048576 bytes in all", "SEND\n" + ("a:" + "x".repeat(30_000) + "\n").repeat(40)),
                Arguments.of("looks like HTTP", "POST / HTTP/1.1\r\nHost: x\r\n\r\n"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("brokenFrames")
    @WaybillOnly("Classic has other limits and words")
    void aFrameThatCannotBeParsedClosesTheConnectionAfterTheReceiptsBeforeIt(String words, String frame)
            throws Exception {
        StompSocket client = stomp();

        client.write(
                StompSocket.frame("SEND", "a", "destination:" + stompQueue, "persistent:true", "receipt:1") + frame);

        client.next("RECEIPT");
        assertThat(client.next("ERROR").text()).contains(words);
        client.expectClosed();
    }

    @ParameterizedTest
    @WaybillOnly("Classic has other words")
    @CsvSource({"accept-version:2.0,accepts only 2.0", "heart-beat:soon,two numbers of milliseconds"})
    void aBadConnectIsToldWhyAndWhichVersionsThereAre(String header, String words) throws Exception {
        StompSocket client = socket();

        ReceivedFrame error = client.refused("CONNECT", header);

        assertThat(error.text()).contains(words);
        assertThat(error.header("version")).isEqualTo("1.0,1.1,1.2");
        client.expectClosed();
    }

    @Test
    @WaybillOnly("Classic ignores it silently")
    void anUnknownActiveMqHeaderIsLoggedOnceForAConnection() throws Exception {
        String header = "activemq.retries." + queue;

        stomp().subscribe(stompQueue, header + ":5")
                .request("SUBSCRIBE", "id:t", "destination:" + stompTopic, header + ":5");

        await("the log").untilAsserted(() -> assertThat(broker().log()).containsOnlyOnce(header));
    }

    @Test
    @WaybillOnly("It guards Waybill's engine thread")
    void randomFramesNeverStopTheBroker() throws Exception {
        List<String> commands = List.of("SEND", "SUBSCRIBE", "UNSUBSCRIBE", "ACK", "NACK", "BEGIN", "COMMIT", "ABORT");
        List<String> names = List.of(
                "id",
                "transaction",
                "reply-to",
                "selector",
                "browser",
                "expires",
                "priority",
                "persistent",
                "JMSXGroupID",
                "JMSXGroupSeq",
                "activemq.subscriptionName",
                "activemq.prefetchSize",
                "activemq.retroactive",
                "activemq.exclusive",
                "activemq.priority");
        List<String> values = List.of(
                "", "1", "-1", "true", "true", "2147483647", "9223372036854775807", "'", "\\", "/temp-queue/", "😀");
        List<String> destinations = List.of(
                stompQueue,
                stompTopic,
                "",
                "/topic/",
                "/temp-queue/",
                "/temp-queue/a",
                "/temp-topic/>",
                "/temp-topic/a",
                "/remote-temp-queue/x",
                stompQueue + ",b",
                stompQueue + "x".repeat(2000));
        var random = new Random(1);
        for (int round = 0; round < 30; round++) {
            StompSocket client = stomp();
            for (int i = 0; i < 100; i++) {
                List<String> headers =
                        new ArrayList<>(List.of("destination:" + any(destinations, random), "id:" + random.nextInt(9)));
                for (int left = random.nextInt(4); left > 0; left--) {
                    headers.add(any(names, random) + ":" + any(values, random));
                }
                client.write(StompSocket.frame(any(commands, random), "x", headers.toArray(String[]::new)));
            }
            client.write(StompSocket.frame("DISCONNECT", "", "receipt:last"));
            assertThat(client.readToEnd()).endsWith("RECEIPT\nreceipt-id:last\n\n\0");
        }
    }

    private static String any(List<String> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
