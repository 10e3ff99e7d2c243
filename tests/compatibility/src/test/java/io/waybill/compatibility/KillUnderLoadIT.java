package io.waybill.compatibility;

import static io.waybill.compatibility.fixture.Messages.group;
import static io.waybill.compatibility.fixture.Messages.numbered;
import static io.waybill.compatibility.fixture.Messages.padded;
import static io.waybill.compatibility.fixture.Messages.redelivered;
import static io.waybill.compatibility.fixture.Messages.text;
import static io.waybill.compatibility.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.compatibility.fixture.Background;
import io.waybill.compatibility.fixture.EndToEnd;
import io.waybill.compatibility.fixture.Receiver;
import io.waybill.compatibility.fixture.Sender;
import io.waybill.compatibility.fixture.WaybillOnly;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.activemq.ActiveMQSession;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real process is killed again and again while failover clients send and consume message groups. */
@WaybillOnly("Classic does not mark repeats after a kill")
class KillUnderLoadIT extends EndToEnd {

    private static final int KILLS = 3;
    private static final int PRODUCERS = 4;
    private static final int GROUPS_PER_PRODUCER = 5;
    private static final int DELIVERIES_BETWEEN_KILLS = 1500;
    private static final int MAX_SENDS_PER_GROUP = 20_000;

    private record Delivery(String group, int number, boolean redelivered) {}

    private final AtomicBoolean producing = new AtomicBoolean(true);
    private final AtomicBoolean consuming = new AtomicBoolean(true);
    private final Map<String, Integer> lastConfirmed = new ConcurrentHashMap<>();
    private final Map<String, Integer> lastDelivered = new ConcurrentHashMap<>();
    private final List<Delivery> deliveries = Collections.synchronizedList(new ArrayList<>());

    /** With many cores the sockets have threads of their own, and with few they share the engine's. */
    @ParameterizedTest(name = "on {0} cores")
    @ValueSource(ints = {2, 8})
    void nothingConfirmedIsLostGroupsStayInOrderAndRepeatsAreMarked(int cores) throws Exception {
        // With the optimising compiler, which may reorder what the threads do not guard.
        ownBroker()
                .javaOptions("-XX:TieredStopAtLevel=4 -XX:ActiveProcessorCount=" + cores)
                .start();
        List<Background> consumers = List.of(
                startConsumer(Session.CLIENT_ACKNOWLEDGE),
                startConsumer(Session.CLIENT_ACKNOWLEDGE),
                startConsumer(ActiveMQSession.INDIVIDUAL_ACKNOWLEDGE));
        List<Background> producers = new ArrayList<>();
        for (String producer : numbered("p", PRODUCERS)) {
            producers.add(startProducer(numbered(producer + "-g", GROUPS_PER_PRODUCER)));
        }

        for (int kill = 0; kill < KILLS; kill++) {
            awaitMoreDeliveries();
            broker().killAndRestart();
        }
        awaitMoreDeliveries();
        producing.set(false);
        joinAll(producers);
        await("all that was confirmed")
                .untilAsserted(() -> assertThat(lastDelivered).isEqualTo(lastConfirmed));
        consuming.set(false);
        joinAll(consumers);

        // Every send was confirmed in the end, so an equal last number also means that nothing unsent appeared.
        assertThat(lastDelivered).isEqualTo(lastConfirmed).hasSize(PRODUCERS * GROUPS_PER_PRODUCER);
        expectNoGapsAndOnlyMarkedRepeats();
        assertThat(deadLetters(queue)).isEmpty();
    }

    private void expectNoGapsAndOnlyMarkedRepeats() {
        Map<String, Integer> highest = new HashMap<>();
        for (Delivery delivery : deliveries) {
            assertThat(delivery.number())
                    .as("%s must not skip ahead", delivery)
                    .isBetween(1, highest.getOrDefault(delivery.group(), 0) + 1);
            if (delivery.number() <= highest.getOrDefault(delivery.group(), 0)) {
                assertThat(delivery.redelivered())
                        .as("%s is a repeat", delivery)
                        .isTrue();
            }
            highest.merge(delivery.group(), delivery.number(), Math::max);
        }
    }

    private Background startProducer(List<String> groups) throws JMSException {
        Sender sender = client().failover().connect().sender(queue);
        return Background.run(() -> {
            for (int number = 1; producing.get() && number <= MAX_SENDS_PER_GROUP; number++) {
                for (String group : groups) {
                    sender.sendInGroup(group, padded(Integer.toString(number), 500));
                    lastConfirmed.put(group, number);
                }
            }
        });
    }

    /** The client's own duplicate filter is off, so that the test sees all that the broker sends. */
    private Background startConsumer(int ackMode) throws JMSException {
        Receiver receiver = client().failover()
                .ackMode(ackMode)
                .options("jms.checkForDuplicates=false")
                .consume(queue);
        return Background.run(() -> {
            while (consuming.get()) {
                Message message = receiver.jms().receive(100);
                if (message != null) {
                    note(new Delivery(group(message), Integer.parseInt(text(message)), redelivered(message)));
                    message.acknowledge();
                }
            }
        });
    }

    private void note(Delivery delivery) {
        deliveries.add(delivery);
        lastDelivered.merge(delivery.group(), delivery.number(), Math::max);
    }

    private void awaitMoreDeliveries() {
        int target = deliveries.size() + DELIVERIES_BETWEEN_KILLS;
        await("deliveries to go on").until(deliveries::size, count -> count >= target);
    }

    private static void joinAll(List<Background> tasks) throws Exception {
        for (Background task : tasks) {
            task.join();
        }
    }
}
