package io.waybill.e2e.faults;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.load.LoadTarget;
import io.waybill.support.load.Pace;
import io.waybill.support.load.Workload;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real process is killed again and again while the clients work with hardly a rest. */
@WaybillOnly("Classic does not mark repeats after a kill")
class KillUnderLoadIT extends EndToEnd {

    private static final int KILLS = Integer.getInteger("faults.kills", 2);
    private static final int SENDS_BETWEEN_KILLS = 700;
    private static final Pace FAST = new Pace(10, 0, 1000, 0, false, false);

    /** With many cores the sockets have threads of their own, and with few they share the engine's. */
    @ParameterizedTest(name = "on {0} cores")
    @ValueSource(ints = {2, 8})
    @Timeout(value = 1, unit = TimeUnit.DAYS) // Each step has a limit of its own.
    void nothingConfirmedIsLostGroupsStayInOrderAndRepeatsAreMarked(int cores) throws Exception {
        // With the optimising compiler, which may reorder what the threads do not guard.
        ownBroker()
                .reservePort()
                .config(Workload.DESTINATIONS)
                .javaOptions("-XX:TieredStopAtLevel=4 -XX:ActiveProcessorCount=" + cores)
                .start();
        LoadTarget target = LoadTarget.of("broker", broker());
        long seed = Long.getLong("faults.seed", cores);
        Workload workload = closeAfterTest(Workload.start("kills", List.of(target), FAST, seed));

        for (int kill = 1; kill <= KILLS; kill++) {
            workload.workFor(SENDS_BETWEEN_KILLS, () -> false);
            workload.expectFault("KILL " + kill, target);
            broker().killAndRestart();
            workload.awaitService();
        }

        workload.finishAndCheck();
    }
}
