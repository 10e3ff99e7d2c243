package io.waybill.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerApi;
import io.waybill.support.load.LoadTarget;
import io.waybill.support.load.Pace;
import io.waybill.support.load.Workload;
import io.waybill.support.waiting.Background;
import io.waybill.support.waiting.Timeouts;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Half an hour of the mixed load, with clients that come and go. The first third warms the broker up and fills its
 * bounded tables, and the last third may take no more than the second. Only the profile {@code soak} runs it.
 */
@WaybillOnly("About Waybill's own process")
class Soak extends EndToEnd {

    private static final Duration LENGTH = Duration.ofMinutes(Integer.getInteger("faults.minutes", 30));
    private static final int SAMPLES = 60;
    private static final Pace PACE = new Pace(250, 15, 60_000, 40, true, false);
    private static final long VISIT_PAUSE_MS = 400;

    /** Enough to fill the table of 32,768 remembered producers within the first third. */
    private static final int PRODUCERS_PER_VISIT = 40;

    /** The heap is resident from the start, so that growth of the resident size is growth outside it. */
    private static final String JAVA_OPTIONS = "-Xms256m -Xmx256m -XX:+AlwaysPreTouch -XX:TieredStopAtLevel=4";

    private static final String CONFIG = Workload.DESTINATIONS + """
              - queue: soak.expiring
                dead-letter: {expired: false}
            trace: {max-size: 4mb}
            """;

    private final List<Footprint> samples = new ArrayList<>();
    private volatile boolean visiting = true;
    private int visits;

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void memoryFileHandlesThreadsAndDiskStayFlat() throws Exception {
        ownBroker().javaOptions(JAVA_OPTIONS).config(CONFIG).start();
        Workload workload = closeAfterTest(Workload.start("load", List.of(LoadTarget.of("broker", broker())), PACE, 1));
        Background visitors = Background.run(this::visitAgainAndAgain);

        long startNs = System.nanoTime();
        while (samples.size() < SAMPLES && !visitors.isDone()) {
            TimeUnit.NANOSECONDS.sleep(startNs + LENGTH.toNanos() / SAMPLES * (samples.size() + 1) - System.nanoTime());
            workload.awaitProgress();
            samples.add(Footprint.of(broker()));
            System.out.println(samples.size() + " of " + SAMPLES + ": " + samples.get(samples.size() - 1));
        }
        visiting = false;
        visitors.join();
        workload.finishAndCheck();

        Duration processor = ProcessHandle.of(broker().pid())
                .flatMap(process -> process.info().totalCpuDuration())
                .orElseThrow();
        System.out.println(visits + " visits, " + workload.history.counts() + ", the broker's CPU time " + processor);
        SoftAssertions.assertSoftly(softly -> {
            expectFlat(softly, "live heap, KB", Footprint::liveHeapKb, 2 << 10);
            expectFlat(softly, "resident size, KB", Footprint::residentKb, 16 << 10);
            expectFlat(softly, "file handles", Footprint::fileHandles, 4);
            expectFlat(softly, "threads", Footprint::threads, 2);
            expectFlat(softly, "disk, KB", Footprint::diskKb, 20 << 10);
        });
        assertThat(broker().log()).doesNotContain("ERROR");
    }

    private void expectFlat(SoftAssertions softly, String what, ToLongFunction<Footprint> figure, long allowance) {
        long second = medianOfThird(1, figure);
        long last = medianOfThird(2, figure);
        System.out.printf("%s: %d, %d, %d%n", what, medianOfThird(0, figure), second, last);
        softly.assertThat(last).as(what).isLessThanOrEqualTo(second + allowance);
    }

    private long medianOfThird(int third, ToLongFunction<Footprint> figure) {
        List<Footprint> part = samples.subList(third * SAMPLES / 3, (third + 1) * SAMPLES / 3);
        return part.stream().mapToLong(figure).sorted().toArray()[part.size() / 2];
    }

    private void visitAgainAndAgain() throws Exception {
        BrokerApi api = broker().api();
        while (visiting) {
            String id = visitOverJms();
            for (int port : new int[] {broker().openWirePort(), broker().stompPort(), broker().httpPort()}) {
                new Socket(InetAddress.getLoopbackAddress(), port).close();
            }
            if (++visits % 10 == 0) {
                api.get("/messages?id=" + id);
                api.metric("waybill_depth");
            }
            Thread.sleep(VISIT_PAUSE_MS);
        }
    }

    /** What the load does not: all that is temporary, not persistent, scheduled or expires. Returns a message's id. */
    private String visitOverJms() throws JMSException {
        String url = "tcp://127.0.0.1:" + broker().openWirePort();
        try (Connection connection = new ActiveMQConnectionFactory(url).createConnection()) {
            connection.start();
            Session session = connection.createSession(Session.AUTO_ACKNOWLEDGE);
            for (Destination passing : List.of(session.createTemporaryQueue(), session.createTopic("soak.news"))) {
                MessageConsumer consumer = session.createConsumer(passing, "visit = " + visits);
                Message message = session.createTextMessage("passing");
                message.setIntProperty("visit", visits);
                session.createProducer(passing).send(message, DeliveryMode.NON_PERSISTENT, 4, 0);
                assertThat(consumer.receive(Timeouts.LIMIT.toMillis())).isNotNull();
            }
            Session batch = connection.createSession(Session.SESSION_TRANSACTED);
            Message message = batch.createTextMessage("expiring");
            for (int left = PRODUCERS_PER_VISIT; left > 0; left--) {
                if (left == 1) {
                    message.setLongProperty("AMQ_SCHEDULED_DELAY", 500);
                }
                batch.createProducer(batch.createQueue("soak.expiring"))
                        .send(message, DeliveryMode.PERSISTENT, 4, 1000);
            }
            batch.commit();
            return message.getJMSMessageID();
        }
    }
}
