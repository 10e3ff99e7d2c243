package io.waybill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import jakarta.jms.JMSException;
import org.junit.jupiter.api.Test;

class ConnectionLimitTest {

    @Test
    void aClientBeyondMaximumConnectionsIsTurnedAwayUntilAnotherLeaves() throws Exception {
        try (Waybill broker = Waybill.builder()
                        .yaml("listeners: ['tcp://127.0.0.1:0?maximumConnections=2']")
                        .start();
                JmsFixture stays = new JmsFixture(broker.jmsUrl())) {
            try (JmsFixture leaves = new JmsFixture(broker.jmsUrl())) {
                assertThatThrownBy(() -> new JmsFixture(broker.jmsUrl())).isInstanceOf(JMSException.class);
                assertThat(leaves.isEmpty("orders")).isTrue();
            }
            stays.send("orders", "Volvo");

            await().ignoreExceptionsInstanceOf(JMSException.class).untilAsserted(() -> {
                try (JmsFixture next = new JmsFixture(broker.jmsUrl())) {
                    assertThat(next.receive("orders")).isEqualTo("Volvo");
                }
            });
        }
    }
}
