package io.waybill.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.e2e.fixture.ClusterFixture;
import io.waybill.e2e.fixture.NodeFixture;
import io.waybill.e2e.fixture.WaybillOnly;
import java.util.List;
import java.util.Map;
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
        assertThat(CommandRun.run(Map.of(), "config", "check", config).failure(2))
                .contains("routes.yaml:4: ");
    }
}
