package io.waybill.e2e.flows;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerFixture;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@WaybillOnly("Classic has no flows")
class FlowStartIT extends EndToEnd {

    @Test
    void aBrokerWithoutFlowsLoadsNoneOfTheirCode(@TempDir Path folder) throws Exception {
        Path loaded = folder.resolve("classes");
        FlowBroker site = new FlowBroker(
                ownBroker().javaOptions("-Xlog:class+load:file=" + loaded).start());

        assertThat(site.get("flows")).isEmpty();
        assertThat(Files.readString(loaded))
                .contains("io.waybill.core")
                .doesNotContain("io.waybill.flows", "org.apache.camel");
    }

    @Test
    void aBrokenRouteFileIsBadConfiguration() throws Exception {
        BrokerFixture broker = ownBroker().config("flows: [routes.yaml]");
        new FlowBroker(broker)
                .write("routes.yaml", "- route:\n    from:\n      uri: file:in?noop=true\n      steps: [log: a]\n");

        assertThat(broker.startExpectingRefusal()).isEqualTo(2);
        assertThat(broker.log()).contains("routes.yaml:", "cannot have noop");
    }
}
