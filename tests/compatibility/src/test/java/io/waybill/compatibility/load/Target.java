package io.waybill.compatibility.load;

import io.waybill.compatibility.fixture.Broker;
import io.waybill.compatibility.fixture.Cluster;
import io.waybill.compatibility.fixture.Member;
import io.waybill.compatibility.where.Api;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;

/**
 * What a client connects to: one broker, or the nodes of one cluster.
 *
 * @param serving the process that serves clients just now
 */
public record Target(Map<String, Broker> processes, Callable<Broker> serving) {

    public static Target of(String name, Broker broker) {
        return new Target(Map.of(name, broker), () -> broker);
    }

    public static Target of(Cluster cluster) {
        Map<String, Broker> nodes = new LinkedHashMap<>();
        for (Member member : cluster.members()) {
            nodes.put(member.name(), member.broker());
        }
        return new Target(nodes, () -> cluster.leader().broker());
    }

    Api api() throws Exception {
        return new Api(serving.call());
    }
}
