package io.waybill.e2e.network;

import static io.waybill.support.client.Messages.numbered;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.e2e.examples.Example;
import io.waybill.support.WaybillOnly;
import org.junit.jupiter.api.Test;

@WaybillOnly("It runs one of Waybill's examples")
class DurableNetworkExampleIT {

    @Test
    void eachSubscriberGetsEachMessageOnceWithAndWithoutConduit() throws Exception {
        String printed = Example.run("durable-network");

        String all = " got " + String.join(" ", numbered("m", 10));
        assertThat(Example.under("conduit-subscriptions: false", printed))
                .containsExactly(
                        "Broker 1 has 3 network subscriptions",
                        "20 crossed to broker 3, of which 10 were duplicates",
                        "C1" + all,
                        "C2" + all,
                        "C3" + all);
        assertThat(Example.under("conduit-subscriptions: true", printed))
                .containsExactly(
                        "Broker 1 has 2 network subscriptions",
                        "10 crossed to broker 3, of which 0 were duplicates",
                        "C1" + all,
                        "C2" + all,
                        "C3" + all);
    }
}
