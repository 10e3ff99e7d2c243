package io.waybill.e2e.cluster;

import static io.waybill.support.waiting.Timeouts.await;

import io.waybill.support.broker.ClusterFixture;
import io.waybill.support.broker.NodeFixture;
import io.waybill.support.process.StoreFiles;
import io.waybill.support.waiting.Timeouts;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;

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
    WIPE_FOLLOWER(Service.GOES_ON, (cluster, leader, follower, other) -> follower.wipe()),
    FLIP_BITS_OF_LEADER(Service.GOES_ON, (cluster, leader, follower, other) -> awaitRepair(flipBits(leader))),
    FLIP_BITS_OF_FOLLOWER(Service.GOES_ON, (cluster, leader, follower, other) -> awaitRepair(flipBits(follower))),
    /** Its store then cannot be opened, unless a checkpoint has just absorbed the damage. */
    KILL_LEADER_AND_FLIP_BITS(Service.GOES_ON, (cluster, leader, follower, other) -> {
        leader.kill();
        Callable<Boolean> repaired = flipBits(leader);
        leader.start();
        awaitRepair(repaired);
    });

    private static final int FLIPPED_BITS = 64;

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

    private static Callable<Boolean> flipBits(NodeFixture node) throws IOException {
        return StoreFiles.flipBitsAtRandom(node.broker().data(), FLIPPED_BITS);
    }

    /** Until then the node is no sound source for one that the next fault wipes. */
    private static void awaitRepair(Callable<Boolean> repaired) {
        await("the damage to be repaired")
                .atMost(Timeouts.LIMIT.multipliedBy(4))
                .pollInterval(Duration.ofMillis(250))
                .until(repaired);
    }
}
