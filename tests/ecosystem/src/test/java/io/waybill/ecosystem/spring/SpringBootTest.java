package io.waybill.ecosystem.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.waybill.Waybill;
import io.waybill.WaybillExtension;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jms.core.JmsTemplate;

class SpringBootTest {

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    @Test
    void withNoBrokerUrlBootStartsAnEmbeddedWaybill() throws Exception {
        try (ConfigurableApplicationContext spring = SpringApplication.run(OrderApplication.class)) {
            assertThat(quote(spring.getBean(JmsTemplate.class), "V70")).isEqualTo("V70 costs 30000");
            assertThat(Thread.getAllStackTraces().keySet())
                    .anyMatch(thread -> thread.getName().startsWith("waybill-engine"));
        }
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                        .noneMatch(thread -> thread.getName().startsWith("waybill-")));
    }

    @Nested
    @ExtendWith(WaybillExtension.class)
    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    class OverTcp {

        private ConfigurableApplicationContext spring;
        private OrderApplication application;
        private JmsTemplate jms;

        @BeforeAll
        void start(Waybill broker) {
            String url = "failover:(" + broker.jmsUrl() + ")?jms.redeliveryPolicy.initialRedeliveryDelay=0"
                    + "&jms.redeliveryPolicy.redeliveryDelay=0";
            spring = SpringApplication.run(OrderApplication.class, "--spring.activemq.broker-url=" + url);
            application = spring.getBean(OrderApplication.class);
            jms = spring.getBean(JmsTemplate.class);
        }

        @AfterAll
        void stop() {
            spring.close();
        }

        @Test
        void requestsFromManyThreadsGetTheirOwnRepliesThroughThePool() {
            assertThat(spring.getBean(ConnectionFactory.class)).isInstanceOf(JmsPoolConnectionFactory.class);

            IntStream.range(0, 12)
                    .parallel()
                    .forEach(i -> assertThat(quote(jms, "V" + i)).isEqualTo("V" + i + " costs 30000"));
        }

        @Test
        void concurrentListenersKeepEachGroupInOrderThroughRollbacks() {
            awaitEveryListener();
            List<String> makes = List.of("Volvo", "Saab", "Audi", "Fiat");
            List<String> suffixes = List.of(" 1", " 2 flaky", " 3", " 4 flaky", " 5");
            List<String> orders = new ArrayList<>();
            for (String suffix : suffixes) {
                for (String make : makes) {
                    order(make, make + suffix);
                    orders.add(make + suffix);
                }
            }

            assertThat(invoices(orders.size())).containsExactlyInAnyOrderElementsOf(orders);
            for (String make : makes) {
                assertThat(application.acceptedByMake.get(make))
                        .isEqualTo(suffixes.stream().map(make::concat).toList());
            }
        }

        @Test
        void anOrderThatAlwaysFailsIsDeadLetteredWithoutAnInvoice() {
            order("Lada", "Lada broken");
            order("Lada", "Lada whole");

            assertThat(jms.receiveAndConvert("ActiveMQ.DLQ")).isEqualTo("Lada broken");
            assertThat(invoices(1)).containsExactly("Lada whole");
        }

        /** A new group goes to the listener with the fewest, so new groups reach each as soon as it has started. */
        private void awaitEveryListener() {
            AtomicInteger groups = new AtomicInteger();
            await().atMost(PATIENCE).until(() -> {
                order("new " + groups.incrementAndGet(), "first");
                assertThat(invoices(1)).containsExactly("first");
                return application.listenerThreads.size() >= 3;
            });
        }

        private void order(String make, String order) {
            jms.convertAndSend("orders", order, message -> {
                message.setStringProperty("JMSXGroupID", make);
                return message;
            });
        }

        private List<Object> invoices(int count) {
            return Stream.generate(() -> jms.receiveAndConvert("invoices"))
                    .limit(count)
                    .toList();
        }
    }

    private static String quote(JmsTemplate jms, String model) {
        Message reply = jms.sendAndReceive("quotes", session -> session.createTextMessage(model));
        try {
            return reply.getBody(String.class);
        } catch (JMSException e) {
            throw new AssertionError(e);
        }
    }
}
