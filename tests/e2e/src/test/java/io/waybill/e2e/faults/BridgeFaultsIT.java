package io.waybill.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerFixture;
import io.waybill.support.load.FaultRun;
import io.waybill.support.load.FaultRun.BrokerFault;
import io.waybill.support.load.LinkFault;
import io.waybill.support.load.LoadTarget;
import io.waybill.support.load.Pace;
import io.waybill.support.load.Workload;
import io.waybill.support.network.LinkProxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The load on two brokers with a duplex bridge, through cuts of the clients' links and the bridge, and restarts. */
@WaybillOnly("Classic delivers across a bridge at least once, and in no order")
class BridgeFaultsIT {
    private static final String BRIDGE = """
            network:
              - {name: to-b, uri: 'static:(tcp://127.0.0.1:%d)', duplex: true}
            """;

    private final FaultRun run = new FaultRun("bridge");

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // Each step has a limit of its own.
    void everyConfirmedMessageIsProcessedInOrderAndEveryCommitTakesEffectWholeAndOnce() throws Exception {
        try (BrokerFixture a = new BrokerFixture().reservePort();
                BrokerFixture b = new BrokerFixture().reservePort();
                LinkProxy bridge = new LinkProxy(b.openWirePort())) {
            b.config("name: b\n" + Workload.DESTINATIONS).start();
            a.config("name: a\n" + Workload.DESTINATIONS + BRIDGE.formatted(bridge.port()))
                    .start();
            List<LoadTarget> targets = List.of(LoadTarget.of("a", a), LoadTarget.of("b", b));
            try (Workload workload = Workload.start("bridge", targets, Pace.STEADY, run.seed)) {
                run.run(workload, faults(workload, targets.get(0), targets.get(1), bridge), 2);
            }
            assertThat(a.log() + b.log()).doesNotContain("ERROR");
        }
    }

    private List<BrokerFault> faults(Workload workload, LoadTarget a, LoadTarget b, LinkProxy bridge) {
        List<BrokerFault> faults =
                new ArrayList<>(List.of(Restarts.kill("KILL_A", workload, a), Restarts.kill("KILL_B", workload, b)));
        List<LinkFault> cuts = List.of(LinkFault.CUT_AFTER_LOST_REPLIES, LinkFault.CUT_AFTER_LOST_REQUESTS);
        if (!FaultRun.isShort()) {
            faults.add(Restarts.clean("RESTART_A", workload, a));
            faults.add(Restarts.clean("RESTART_B", workload, b));
            cuts = List.of(LinkFault.values());
        }
        for (LinkFault cut : cuts) {
            faults.add(new BrokerFault("BRIDGE_" + cut, () -> {
                // It breaks no client's connection, and so excuses no repeat.
                workload.expectFault("BRIDGE_" + cut);
                cut.strike(List.of(bridge), run.random);
            }));
        }
        return faults;
    }
}
