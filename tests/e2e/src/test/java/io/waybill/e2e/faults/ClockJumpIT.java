package io.waybill.e2e.faults;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerApi;
import io.waybill.support.broker.BrokerFixture;
import io.waybill.support.client.RawConnection;
import io.waybill.support.client.ReceivedFrame;
import io.waybill.support.client.StompSocket;
import io.waybill.support.client.TextSender;
import io.waybill.support.process.Prerequisites;
import io.waybill.support.waiting.Background;
import io.waybill.support.waiting.Timeouts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The broker's time of day is set while it runs, with libfaketime. As on a real machine, the monotonic clock is not. */
@WaybillOnly("About Waybill's own timers")
class ClockJumpIT extends EndToEnd {

    private static final Duration MONTH = Duration.ofDays(30);
    private static final String CONFIG = """
            destinations:
              - {queue: patient.>, retry: {delay: 1h}, ack-timeout: 1h}
              - {queue: hasty.>, retry: {delay: 1s}, ack-timeout: 1s}
              - {queue: restarted.>, retry: {delay: 2s}}
              - {queue: tiny.>, disk-limit: 1}
            """;

    @TempDir
    static Path folder;

    private static BrokerFixture shifted;
    private static Duration offset = Duration.ZERO;

    private final BrokerApi api = shifted.api();

    @BeforeAll
    static void startWithAClockThatCanBeSet() throws IOException {
        String library = Prerequisites.libfaketime();
        jump(Duration.ZERO);
        shifted = new BrokerFixture().config(CONFIG);
        shifted.under(
                        "env",
                        "LD_PRELOAD=" + library,
                        "FAKETIME_TIMESTAMP_FILE=" + folder.resolve("offset"),
                        "FAKETIME_NO_CACHE=1",
                        "FAKETIME_DONT_FAKE_MONOTONIC=1",
                        "FAKETIME_FORCE_MONOTONIC_FIX=0",
                        "NO_FAKE_STAT=1")
                .start();
    }

    @AfterAll
    static void stop() throws Exception {
        if (shifted != null) {
            shifted.close();
        }
    }

    @BeforeEach
    void useTheShiftedBroker() {
        use(shifted);
    }

    @Test
    void forwardItExpiresAndSendsWhatIsThenDueOnce() throws Exception {
        StompSocket client = stomp();
        client.send(queue, "stale", "persistent:true", "expires:" + inBrokerTime(Duration.ofHours(1)));
        client.send(queue, "fresh", "persistent:true", "expires:" + inBrokerTime(MONTH.multipliedBy(2)));
        client.send(
                queue + ".due",
                "hourly",
                "AMQ_SCHEDULED_DELAY:3600000",
                "AMQ_SCHEDULED_PERIOD:3600000",
                "AMQ_SCHEDULED_REPEAT:9");

        jump(MONTH);

        assertThat(awaitDeadLetters(queue, 1)).hasSize(1);
        stomp().subscribe(queue).expect("fresh");
        client.subscribe(queue + ".due").expect("hourly");
        client.expectNothing();
        await("the warning").until(() -> broker().log().contains("The clock jumped forward by"));
    }

    @Test
    void forwardItHastensNoRetryAckTimeoutOrKeepAlive() throws Exception {
        StompSocket failing = holding("patient." + queue + ".failed");
        failing.nack(failing.expect("m"));
        StompSocket slow = holding("patient." + queue + ".slow", "heart-beat:600000,0");
        ReceivedFrame held = slow.expect("m");
        TextSender jms = sender(queue);

        jump(MONTH);

        failing.expectNothing();
        slow.expectNothing();
        slow.ack(held);
        jms.send("still connected");
    }

    @Test
    void backItDelaysNoRetryAckTimeoutKeepAliveOrStall() throws Exception {
        StompSocket failing = holding("hasty." + queue + ".failed");
        failing.nack(failing.expect("m"));
        StompSocket hung = holding("hasty." + queue + ".hung");
        StompSocket silent = stomp("heart-beat:500,0");
        RawConnection silentOverOpenWire = rawConnection().logIn(1000);
        TextSender blocked = sender("tiny." + queue).send("fills it");
        Background.run(() -> blocked.send("waits"));
        await("a blocked producer").until(() -> api.metric("waybill_blocked_producers") == 1);

        jump(MONTH.negated());

        failing.expect("m");
        assertThat(hung.readToEnd()).contains("ack-timeout");
        silent.readToEnd();
        silentOverOpenWire.expectClosedByBroker();
        await("the stall").until(() -> broker().log().contains("is blocked because"));
        await("the warning").until(() -> broker().log().contains("The clock jumped back by"));
        consume("tiny." + queue).expect("fills it", "waits");
    }

    @Test
    void backItKeepsTheOrderAndASchedulesTimeOfDay() throws Exception {
        StompSocket client = stomp().send(queue, "before", "persistent:true");
        client.send(queue, "scheduled", "AMQ_SCHEDULED_DELAY:3600000");

        jump(MONTH.negated());
        client.send(queue, "after", "persistent:true").subscribe(queue).expect("before", "after");
        jump(Duration.ofHours(2));
        client.expectNothing();

        jump(MONTH);
        client.expect("scheduled");
    }

    @Test
    void aRetryFromBeforeARestartWaitsNoLongerThanItsDelay() throws Exception {
        StompSocket failing = holding("restarted." + queue);
        failing.nack(failing.expect("m"));

        broker().kill();
        jump(MONTH.negated());
        broker().start();

        stomp().subscribe("restarted." + queue).expect("m");
    }

    @Test
    void theTraceOutlivesAJumpForwardAndARestartUnderTheWrongClock() throws Exception {
        // Beyond any time that another test has left in the trace.
        jump(MONTH.multipliedBy(6));
        stomp().send("/topic/" + queue, "nobody gets this", "correlation-id:kept");
        await("the old message").until(() -> found("kept") == 1);

        jump(MONTH);
        stomp().send(queue, "m", "correlation-id:kept", "persistent:true");
        await("both messages").during(Timeouts.QUIET).until(() -> found("kept") == 2);
        broker().stop();
        broker().start();
        await("both messages").during(Timeouts.QUIET).until(() -> found("kept") == 2);

        jump(MONTH.negated());
        stomp().send(queue, "m", "correlation-id:kept");
        await("all three messages").until(() -> found("kept") == 3);
    }

    private int found(String correlationId) throws Exception {
        return api.get("/messages?correlationId=" + correlationId)
                .path("messages")
                .size();
    }

    /** A subscriber that is being sent the one message of a queue. */
    private StompSocket holding(String name, String... connectHeaders) throws IOException {
        return stomp(connectHeaders).send(name, "m", "persistent:true").subscribe(name, "ack:client-individual");
    }

    private StompSocket stomp(String... headers) throws IOException {
        StompSocket socket = closeAfterTest(new StompSocket(broker().stompPort()));
        socket.connect("1.2", headers);
        return socket;
    }

    private static long inBrokerTime(Duration fromNow) {
        return System.currentTimeMillis() + offset.plus(fromNow).toMillis();
    }

    private static void jump(Duration by) throws IOException {
        offset = offset.plus(by);
        Path next = Files.writeString(folder.resolve("next"), "%+d".formatted(offset.toSeconds()));
        Files.move(next, folder.resolve("offset"), StandardCopyOption.ATOMIC_MOVE);
    }
}
