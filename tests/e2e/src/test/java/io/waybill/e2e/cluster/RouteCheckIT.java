package io.waybill.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.ClusterFixture;
import io.waybill.support.broker.NodeFixture;
import io.waybill.support.process.Program;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@WaybillOnly("Classic has no flows")
class RouteCheckIT {
    @RegisterExtension
    final OwnCluster own = new OwnCluster();

    @Test
    void aBrokenRouteFileStopsANodeThatDoesNotLeadAndFailsTheCheck() throws Exception {
        ClusterFixture cluster = own.of("site", "flows: [routes.yaml]");
        NodeFixture node = List.of(cluster.declare("a"), cluster.declare("b"), cluster.declare("c"))
                .get(0);
        cluster.configure(node);
        node.broker().file("routes.yaml", "- from:\n    uri: direct:a\n    steps:\n      - setHeder: {name: a}\n");
        String config = node.broker().data().resolveSibling("waybill.yaml").toString();

        assertThat(node.broker().startExpectingRefusal()).isEqualTo(2);
        assertThat(node.broker().log()).contains("routes.yaml:4: ");
        assertThat(Program.waybill("config", "check", config).run().exitsWith(2).err())
                .contains("routes.yaml:4: ");
    }
}
