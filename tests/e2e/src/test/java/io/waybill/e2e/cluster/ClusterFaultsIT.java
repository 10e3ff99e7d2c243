package io.waybill.e2e.cluster;

import io.waybill.e2e.mqtt.MqttDevices;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.NodeFixture;
import io.waybill.support.broker.SharedCluster;
import io.waybill.support.load.FaultRun;
import io.waybill.support.load.FaultRun.BrokerFault;
import io.waybill.support.load.Pace;
import io.waybill.support.load.Workload;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

/** The load on three nodes, through cuts of the clients' links and every {@link ClusterFault} of a cluster. */
@WaybillOnly("Classic has no replicated store")
@ResourceLock(SharedCluster.LOCK)
class ClusterFaultsIT {
    /** {@link LeadershipIT} isolates a leader, and {@link RepairIT} wipes and damages nodes. */
    private static final List<ClusterFault> SHORT_RUN = List.of(
            ClusterFault.HAND_OVER,
            ClusterFault.KILL_LEADER,
            ClusterFault.KILL_ALL,
            ClusterFault.FREEZE_LEADER,
            ClusterFault.DEAFEN_LEADER);

    private static final int DEVICES_PAUSE_MS = 50;

    @RegisterExtension
    final SharedCluster shared = new SharedCluster();

    private final FaultRun run = new FaultRun("cluster");

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // Each step has a limit of its own.
    void everyConfirmedMessageIsProcessedInOrderAndEveryCommitTakesEffectWholeAndOnce() throws Exception {
        try (var cluster = new ClusterUnderLoad(shared.get(), run);
                Workload workload = Workload.start(
                        "cluster",
                        List.of(cluster.target),
                        Pace.STEADY.withAmqp().withXaAndStomp(),
                        run.seed);
                MqttDevices devices = new MqttDevices("devices/faults", cluster.ports(), DEVICES_PAUSE_MS)) {
            cluster.keepClientsOff(shared.get().leader(), workload);
            List<BrokerFault> faults = (FaultRun.isShort() ? SHORT_RUN : List.of(ClusterFault.values()))
                    .stream()
                            .map(fault -> new BrokerFault(fault.name(), () -> cluster.suffer(fault, workload, devices)))
                            .toList();
            run.run(workload, faults, 1);
            devices.finishAndCheck();
        }
        // This is the last test on these nodes, and even idle ones take CPU. Any other would start them again.
        shared.get().members().forEach(NodeFixture::kill);
    }
}
