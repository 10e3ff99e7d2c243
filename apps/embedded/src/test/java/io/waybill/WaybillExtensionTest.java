package io.waybill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;

class WaybillExtensionTest {

    private static final List<Waybill> SHARED = new ArrayList<>();
    private static final List<Waybill> OWN = new ArrayList<>();

    @Nested
    @ExtendWith(WaybillExtension.class)
    class OnAClass {

        @RepeatedTest(2)
        void testsShareOneBroker(Waybill broker) {
            SHARED.add(broker);

            assertThat(SHARED).containsOnly(broker);
            assertThat(broker.where("nothing")).isEmpty();
        }
    }

    @Nested
    class InAnInstanceField {

        @RegisterExtension
        final WaybillExtension waybill = new WaybillExtension(Waybill.builder().name("own"));

        @RepeatedTest(2)
        void eachTestHasItsOwnBroker(Waybill broker) throws Exception {
            OWN.add(broker);

            assertThat(waybill.broker()).isSameAs(broker);
            try (JmsFixture jms = new JmsFixture("vm://own?create=false")) {
                assertThat(jms.isEmpty("orders")).isTrue();
                jms.send("orders", "left behind");
            }
        }
    }

    @AfterAll
    static void everyBrokerWasClosed() {
        for (List<Waybill> brokers : List.of(SHARED, OWN)) {
            brokers.forEach(broker -> assertThatIllegalStateException().isThrownBy(() -> broker.where("nothing")));
        }
    }
}
