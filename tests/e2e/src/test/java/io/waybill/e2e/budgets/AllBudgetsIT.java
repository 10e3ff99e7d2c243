package io.waybill.e2e.budgets;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.client.StompSocket;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** One budget after another is driven to its end and kept there, which together would be twice the heap. */
class AllBudgetsIT extends OnSmallHeap {
    private static final String SELECTOR = "selector:" + "a=1 OR ".repeat(2_000) + "b=1";

    @Override
    int heapMegabytes() {
        return 128;
    }

    @Test
    void aHealthyClientWorksThroughoutAndAfterARestart() throws Exception {
        expectAHealthyClientToWork();
        send(stomp(), 40_000, "destination:/queue/volatile", 1_000);
        untilRefused(stomp(), "SUBSCRIBE", "id:#", "destination:/queue/q", SELECTOR);
        for (int slow = 0; slow < 20; slow++) {
            subscribeWithoutAcknowledging();
        }
        send(stomp(), 5_000, "destination:/topic/held\npersistent:true", 1);
        send(stomp(), 20_000, "destination:/topic/#" + "t".repeat(200), 1);
        for (int producer = 0; producer < 200; producer++) {
            stomp().write(StompSocket.frame("SEND", "x".repeat(100_000), "destination:/queue/full", "persistent:true"));
        }
        expectAHealthyClientToWork();
        StompSocket creator = stomp();
        for (int number = 0; number < 16_000; number++) {
            String answer = creator.answerTo("SEND", "x", "destination:/queue/many." + number)
                    .command();
            if (answer.equals("ERROR")) {
                break;
            }
        }
        send(stomp(), 5_000, "destination:/topic/held\npersistent:true", 1);
        expectAHealthyClientToWork();
        assertThat(broker().log()).contains("each of its budgets is cut to an eighth");

        broker().killAndRestart();
        expectAHealthyClientToWork();
    }

    private void subscribeWithoutAcknowledging() throws JMSException {
        client().ackMode(Session.CLIENT_ACKNOWLEDGE).consume("topic://held");
    }

    /** Each {@code #} in the headers stands for the message's number. */
    private static void send(StompSocket socket, int count, String headers, int chars) throws IOException {
        for (int number = 1; number < count; number++) {
            socket.write(StompSocket.frame("SEND", "x".repeat(chars), headers.replace("#", String.valueOf(number))));
        }
        socket.disconnect();
    }

    private static void untilRefused(StompSocket socket, String command, String... headers) throws IOException {
        String answer = "";
        for (int number = 0; !answer.equals("ERROR"); number++) {
            answer = socket.answerTo(command, "", String.join("\n", headers).replace("#", String.valueOf(number)))
                    .command();
        }
    }
}
