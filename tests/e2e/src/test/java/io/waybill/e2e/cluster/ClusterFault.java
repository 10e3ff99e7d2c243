package io.waybill.e2e.cluster;

import io.waybill.support.broker.ClusterFixture;
import io.waybill.support.broker.NodeFixture;
import java.util.List;

/** What can befall a cluster. {@link ClusterFixture#mend()} ends each of them. */
enum ClusterFault {
    HAND_OVER(
            Service.GOES_ON,
            (cluster, leader, follower, other) -> leader.call("POST", "/api/v1/cluster/leader?node=" + follower)),
    KILL_LEADER(Service.GOES_ON, (cluster, leader, follower, other) -> leader.kill()),
    STOP_LEADER(Service.GOES_ON, (cluster, leader, follower, other) -> leader.stop()),
    KILL_FOLLOWER(Service.GOES_ON, (cluster, leader, follower, other) -> follower.kill()),
    KILL_ALL(
            Service.MAY_STOP,
            (cluster, leader, follower, other) ->
                    List.of(leader, follower, other).parallelStream().forEach(NodeFixture::kill)),
    FREEZE_LEADER(Service.GOES_ON, (cluster, leader, follower, other) -> leader.freeze()),
    FREEZE_FOLLOWER(Service.GOES_ON, (cluster, leader, follower, other) -> follower.freeze()),
    ISOLATE_LEADER(Service.GOES_ON, (cluster, leader, follower, other) -> cluster.isolate(leader)),
    ISOLATE_FOLLOWER(Service.GOES_ON, (cluster, leader, follower, other) -> cluster.isolate(follower)),

    /** The leader hears the others, and they do not hear it. */
    MUTE_LEADER(Service.GOES_ON, (cluster, leader, follower, other) -> {
        cluster.block(leader, follower);
        cluster.block(leader, other);
    }),

    /** The others store what the leader sends, and it never learns of that. */
    DEAFEN_LEADER(Service.GOES_ON, (cluster, leader, follower, other) -> {
        cluster.block(follower, leader);
        cluster.block(other, leader);
    }),

    /** A follower that hears nobody calls one election after another. */
    DEAFEN_FOLLOWER(Service.GOES_ON, (cluster, leader, follower, other) -> {
        cluster.block(leader, follower);
        cluster.block(other, follower);
    }),

    /** Two nodes lose each other, and the third reaches both. */
    CUT_ONE_LINK(Service.GOES_ON, (cluster, leader, follower, other) -> {
        cluster.block(leader, follower);
        cluster.block(follower, leader);
    }),
    ISOLATE_ALL(Service.MAY_STOP, (cluster, leader, follower, other) -> {
        cluster.isolate(leader);
        cluster.isolate(follower);
    }),
    WIPE_LEADER(Service.GOES_ON, (cluster, leader, follower, other) -> leader.wipe()),
    WIPE_FOLLOWER(Service.GOES_ON, (cluster, leader, follower, other) -> follower.wipe());

    /** What clients are owed while the fault lasts. */
    enum Service {
        GOES_ON,
        MAY_STOP
    }

    interface Blow {
        void strike(ClusterFixture cluster, NodeFixture leader, NodeFixture follower, NodeFixture other)
                throws Exception;
    }

    final Service service;

    @SuppressWarnings("ImmutableEnumChecker") // The lambdas above hold no state.
    final Blow blow;

    ClusterFault(Service service, Blow blow) {
        this.service = service;
        this.blow = blow;
    }
}
