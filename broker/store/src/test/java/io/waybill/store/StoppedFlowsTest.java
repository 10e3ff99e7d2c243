package io.waybill.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.message.Destination;
import io.waybill.core.record.Change;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoppedFlowsTest {

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void aStopSurvivesARestart(boolean asFirstRelease, boolean checkpointed) throws IOException {
        try (OneQueueStore store = new OneQueueStore(folder)) {
            store.write(switched(asFirstRelease, "stopped", true));
            store.write(switched(asFirstRelease, "restarted", true));
            store.write(switched(asFirstRelease, "restarted", false));
            if (checkpointed) {
                store.checkpoint();
            }
        }

        try (OneQueueStore store = new OneQueueStore(folder)) {
            assertThat(store.state().isFlowStopped("stopped")).isTrue();
            assertThat(store.state().isFlowStopped("restarted")).isFalse();
            assertThat(store.state().destinations().isKnown(storedName("stopped")))
                    .isFalse();
        }
    }

    /** The first release kept the stop among the destinations' switches, and wrote it from there. */
    private static Change switched(boolean asFirstRelease, String flow, boolean stopped) {
        return asFirstRelease
                ? new Change.Switched(storedName(flow), false, stopped)
                : new Change.FlowSwitched(flow, stopped);
    }

    private static Destination storedName(String flow) {
        return Destination.queue("Waybill.Flow," + flow);
    }
}
