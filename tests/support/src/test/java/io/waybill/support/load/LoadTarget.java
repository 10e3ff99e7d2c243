package io.waybill.support.load;

import io.waybill.support.broker.BrokerApi;
import io.waybill.support.broker.BrokerFixture;
import io.waybill.support.broker.ClusterFixture;
import io.waybill.support.broker.NodeFixture;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;

/**
 * What a client connects to: one broker, or the nodes of one cluster.
 *
 * @param serving the process that serves clients just now
 */
public record LoadTarget(Map<String, BrokerFixture> processes, Callable<BrokerFixture> serving) {

    public static LoadTarget of(String name, BrokerFixture broker) {
        return new LoadTarget(Map.of(name, broker), () -> broker);
    }

    public static LoadTarget of(ClusterFixture cluster) {
        Map<String, BrokerFixture> nodes = new LinkedHashMap<>();
        for (NodeFixture member : cluster.members()) {
            nodes.put(member.name(), member.broker());
        }
        return new LoadTarget(nodes, () -> cluster.leader().broker());
    }

    BrokerApi api() throws Exception {
        return serving.call().api();
    }
}
