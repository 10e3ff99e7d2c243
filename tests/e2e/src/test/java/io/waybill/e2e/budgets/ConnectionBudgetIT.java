package io.waybill.e2e.budgets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.client.JmsClient;
import io.waybill.support.client.ReceivedFrame;
import io.waybill.support.client.StompSocket;
import io.waybill.support.client.TextReceiver;
import jakarta.jms.ResourceAllocationException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Connections that stay within their limits on numbers ask for more than the heap holds. */
class ConnectionBudgetIT extends OnSmallHeap {

    private static final String REFUSAL = "memory for consumers, producers, temporary destinations and transactions";
    private static final String LONG = "x".repeat(30_000);
    private static final String SELECTOR = "a=1 OR ".repeat(FULL ? 2_000 : 1_000) + "b=1";
    private static final String LONG_TEXT_SELECTOR = "a = '" + LONG + "'";
    private static final int CONNECTIONS = 40;

    /** A frame that makes the broker keep something. Each {@code #} stands for its number. */
    enum Demand {
        LONG_SELECTORS("SUBSCRIBE", "id:#", "destination:/queue/q", "selector:" + SELECTOR),
        LONG_SELECTORS_ON_A_TOPIC("SUBSCRIBE", "id:#", "destination:/topic/t", "selector:" + SELECTOR),
        LONG_IDS("SUBSCRIBE", "id:#" + LONG, "destination:/queue/q"),
        TRANSACTIONS("BEGIN", "transaction:#" + LONG),
        TEMPORARY_QUEUES("SUBSCRIBE", "id:#", "destination:/temp-queue/#" + "n".repeat(900));

        private final String command;
        private final String headers;

        Demand(String command, String... headers) {
            this.command = command;
            this.headers = String.join("\n", headers);
        }
    }

    @ParameterizedTest
    @EnumSource(Demand.class)
    void theyAreRefusedUntilOthersHaveClosed(Demand demand) throws Exception {
        List<StompSocket> sockets = new ArrayList<>();
        List<Integer> granted = new ArrayList<>();
        for (int number = 0; number < CONNECTIONS; number++) {
            sockets.add(stomp());
            granted.add(askUntilRefused(sockets.get(number), demand));
        }
        assertThat(granted.get(CONNECTIONS - 1)).isLessThan(granted.get(0) / 10);

        expectAHealthyClientToWork();

        for (StompSocket socket : sockets) {
            socket.disconnect();
        }
        assertThat(askUntilRefused(stomp(), demand)).isCloseTo(granted.get(0), Percentage.withPercentage(5));
    }

    private static int askUntilRefused(StompSocket socket, Demand demand) throws IOException {
        for (int granted = 0; ; granted++) {
            ReceivedFrame answer =
                    socket.answerTo(demand.command, "", demand.headers.replace("#", String.valueOf(granted)));
            if (answer.command().equals("ERROR")) {
                assertThat(answer.header("message")).contains(REFUSAL);
                return granted;
            }
        }
    }

    @Test
    void aJmsClientIsToldAndGetsRoomBackByClosingItsOwn() throws Exception {
        JmsClient client = client().connect();
        List<TextReceiver> consumers = new ArrayList<>();

        assertThatThrownBy(() -> {
                    while (consumers.size() < 50_000) {
                        consumers.add(client.consume("q", LONG_TEXT_SELECTOR));
                    }
                })
                .isInstanceOf(ResourceAllocationException.class)
                .hasMessageContaining(REFUSAL);

        for (TextReceiver consumer : consumers) {
            consumer.jms().close();
        }
        client.consume("q", LONG_TEXT_SELECTOR);
    }

    @Test
    void durableSubscriptionsAreCountedAfterTheirConnectionAndAfterARestart() throws Exception {
        StompSocket socket = stomp("client-id:c");
        int made = 0;
        while (subscribeDurably(socket, made).command().equals("RECEIPT")) {
            socket.request("UNSUBSCRIBE", "id:s");
            made++;
        }

        broker().killAndRestart();

        StompSocket again = stomp("client-id:c");
        assertThat(subscribeDurably(again, made).header("message")).contains("memory for durable subscriptions");
        assertThat(subscribeDurably(again, 0).command()).isEqualTo("RECEIPT");
        expectAHealthyClientToWork();
    }

    private static ReceivedFrame subscribeDurably(StompSocket socket, int number) throws IOException {
        return socket.answerTo(
                "SUBSCRIBE",
                "",
                "id:s",
                "destination:/topic/t",
                "activemq.subscriptionName:n" + number,
                "selector:" + SELECTOR);
    }

    @Test
    void producersThatAreNeverClosedGoOnSendingAndLeaveRoomForConsumers() throws Exception {
        String names = String.join(",", Collections.nCopies(15, "p".repeat(1_000)));
        JmsClient client = client().connect();
        for (int number = 0; number < (FULL ? 10_000 : 5_000); number++) {
            client.sender(names);
        }

        client.sender(queue).send("still sent");

        TextReceiver receiver = client.consume(queue);
        receiver.expect("still sent");
        receiver.jms().close();
        expectAHealthyClientToWork();
    }
}
