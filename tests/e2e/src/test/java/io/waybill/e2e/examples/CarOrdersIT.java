package io.waybill.e2e.examples;

import static io.waybill.support.client.Messages.deliveryCount;
import static io.waybill.support.client.Messages.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.ClientBuilder;
import io.waybill.support.client.Messages;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The example in {@code examples/car-orders}: a failing group holds up only itself. */
class CarOrdersIT extends EndToEnd {

    private static final Path EXAMPLE = Path.of(System.getProperty("e2e.examples"), "car-orders");
    private static final String V70 = "Volvo V70";
    private static final String C30 = "Volvo C30";
    private static final String SAAB = "Saab 9-5";
    private static final long DELAY_MS = 1_000;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @WaybillOnly("Classic needs a second consumer")
    void oneConsumerIsEnoughWhenTheBrokerRetries(boolean persistent) throws Exception {
        ownBroker().config(destinationsOfTheExample()).start();
        sendOrders(sender("orders.car").persistent(persistent));
        TextReceiver consumer = client().transacted().maximumRedeliveries(0).consume("orders.car");

        List<String> tried = new ArrayList<>();
        long notBeforeMs = 0;
        while (!tried.contains(C30)) {
            Message order = consumer.next();
            tried.add(text(order));
            if (text(order).equals(V70)) {
                assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(notBeforeMs);
                notBeforeMs = System.currentTimeMillis() + DELAY_MS;
                consumer.rollback();
            } else {
                assertThat(order.getIntProperty("JMSXGroupSeq"))
                        .isEqualTo(text(order).equals(C30) ? 2 : 1);
                consumer.commit();
            }
        }

        assertThat(tried).containsExactly(V70, SAAB, V70, V70, C30);
        assertThat(awaitDeadLetters("orders.car", 1)).map(Messages::text).containsExactly(V70);
    }

    @Test
    void withoutAnyConfigurationItTakesTwoConsumersThatRetryByThemselves() throws Exception {
        ClientBuilder consumers = client().transacted().maximumRedeliveries(2);
        TextReceiver volvos = consumers.consume(queue);
        TextReceiver saabs = consumers.consume(queue);
        sendOrders(sender(queue));

        volvos.expect(V70);
        volvos.rollback();
        saabs.expect(SAAB);
        saabs.commit();
        for (int attempt = 2; attempt <= 3; attempt++) {
            assertThat(deliveryCount(volvos.expect(V70))).isEqualTo(attempt);
            volvos.rollback();
        }

        volvos.expect(C30);
        assertThat(awaitDeadLetters(queue, 1)).map(Messages::text).containsExactly(V70);
    }

    private static void sendOrders(TextSender sender) throws JMSException {
        sender.sendInGroup("Volvo", 1, V70).sendInGroup("Volvo", 2, C30).sendInGroup("Saab", 1, SAAB);
        sender.client().roundTrip();
    }

    /** The examples' own test covers the flow that reads the orders from a file. */
    private static String destinationsOfTheExample() throws IOException {
        return Files.readString(EXAMPLE.resolve("waybill.yaml")).replace("flows: [flows/]", "");
    }
}
