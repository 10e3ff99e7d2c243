package io.waybill.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerFixture;
import io.waybill.support.load.FaultRun;
import io.waybill.support.load.LoadTarget;
import io.waybill.support.load.Pace;
import io.waybill.support.load.Workload;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The load on one broker, through cut links, kills and clean restarts. */
@WaybillOnly("Classic has no strict queues")
class SingleBrokerFaultsIT {

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // Each step has a limit of its own.
    void everyConfirmedMessageIsProcessedInOrderAndEveryCommitTakesEffectWholeAndOnce() throws Exception {
        FaultRun run = new FaultRun("single");
        try (BrokerFixture broker = new BrokerFixture()) {
            broker.reservePort().config(Workload.DESTINATIONS).start();
            LoadTarget target = LoadTarget.of("broker", broker);
            try (Workload workload =
                    Workload.start("single", List.of(target), Pace.STEADY.withXaAndStomp(), run.seed)) {
                run.run(
                        workload,
                        List.of(Restarts.kill("KILL", workload, target), Restarts.clean("RESTART", workload, target)),
                        5);
            }
            assertThat(broker.log()).doesNotContain("ERROR");
        }
    }
}
