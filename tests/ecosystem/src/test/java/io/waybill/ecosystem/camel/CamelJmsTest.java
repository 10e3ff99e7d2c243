package io.waybill.ecosystem.camel;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.Waybill;
import io.waybill.WaybillExtension;
import java.util.Map;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.camel.CamelContext;
import org.apache.camel.ConsumerTemplate;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.jms.JmsComponent;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Camel's own JMS component on the stock client, outside the broker. */
@ExtendWith(WaybillExtension.class)
class CamelJmsTest {

    private static final long PATIENCE_MS = 30_000;

    private static CamelContext camel;
    private static ProducerTemplate producer;
    private static ConsumerTemplate consumer;

    static final class Routes extends RouteBuilder {

        @Override
        public void configure() {
            from("jms:queue:orders?transacted=true&concurrentConsumers=2")
                    .split(body().tokenize(","))
                    .stopOnException()
                    .choice()
                    .when(body().isEqualTo("broken"))
                    .throwException(new IllegalStateException("Cannot route this order"))
                    .when(body().startsWith("Volvo"))
                    .to("jms:queue:volvo?transacted=true")
                    .otherwise()
                    .to("jms:queue:others?transacted=true");

            from("jms:queue:alerts?selector=level > 2").to("jms:queue:urgent");

            from("jms:queue:quotes").transform(simple("${body} costs 30000"));
        }
    }

    @BeforeAll
    static void start(Waybill broker) throws Exception {
        ActiveMQConnectionFactory factory = new ActiveMQConnectionFactory(broker.jmsUrl());
        factory.getRedeliveryPolicy().setMaximumRedeliveries(1);
        factory.getRedeliveryPolicy().setInitialRedeliveryDelay(0);
        JmsComponent jms = JmsComponent.jmsComponentAutoAcknowledge(factory);
        jms.setReceiveTimeout(100);
        jms.setRequestTimeout(PATIENCE_MS);
        camel = new DefaultCamelContext();
        camel.addComponent("jms", jms);
        camel.addRoutes(new Routes());
        camel.start();
        producer = camel.createProducerTemplate();
        consumer = camel.createConsumerTemplate();
    }

    @AfterAll
    static void stop() {
        camel.stop();
    }

    @Test
    void aTransactedRouteSendsAllPartsOfAnOrderOrNone() {
        Map<String, Object> oneCustomer = Map.of("JMSXGroupID", "customer-7");
        producer.sendBodyAndHeaders("jms:queue:orders", "Volvo C30,broken", oneCustomer);
        producer.sendBodyAndHeaders("jms:queue:orders", "Volvo V70,Saab 9-5", oneCustomer);

        assertThat(receive("ActiveMQ.DLQ")).isEqualTo("Volvo C30,broken");
        assertThat(receive("volvo")).isEqualTo("Volvo V70");
        assertThat(receive("others")).isEqualTo("Saab 9-5");
    }

    @Test
    void aRouteWithASelectorTakesOnlyWhatMatches() {
        producer.sendBodyAndHeader("jms:queue:alerts", "low fuel", "level", 1);
        producer.sendBodyAndHeader("jms:queue:alerts", "no brakes", "level", 3);

        assertThat(receive("urgent")).isEqualTo("no brakes");
        assertThat(receive("alerts")).isEqualTo("low fuel");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"replyToType=Temporary", "replyToType=Shared&replyTo=shared", "replyToType=Exclusive&replyTo=own"
            })
    void aRequestGetsItsReply(String replyQueue) {
        for (String model : new String[] {"V70", "C30"}) {
            assertThat(producer.requestBody("jms:queue:quotes?" + replyQueue, model))
                    .isEqualTo(model + " costs 30000");
        }
    }

    private static String receive(String queue) {
        return consumer.receiveBody("jms:queue:" + queue, PATIENCE_MS, String.class);
    }
}
