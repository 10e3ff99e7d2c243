package io.waybill.e2e.cluster;

import static io.waybill.e2e.examples.Example.under;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.e2e.examples.Example;
import io.waybill.support.WaybillOnly;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;

@WaybillOnly("It runs one of Waybill's examples")
@ResourceLock(OwnCluster.LOCK)
class ThreeNodesExampleIT {

    @Test
    void theNodeThatLostItsDiskDeliversEveryOrder() throws Exception {
        String printed = Example.run("three-nodes");

        assertThat(under("Three nodes", printed))
                .filteredOn(row -> row.matches("[abc] .*"))
                .map(row -> row.split(" +", -1)[1])
                .containsExactlyInAnyOrder("leader", "follower", "follower");
        assertThat(under("The leader", printed)).containsExactly("confirmed Volvo XC90");
        assertThat(printed).containsPattern("== ([abc]) comes back.*\n\\1 leads now");
        assertThat(under("It has every order", printed)).containsExactly("Volvo V70", "Volvo C30", "Volvo XC90");
    }
}
