package io.waybill.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.MethodSource;

/** The input is the checkpoint, and a sound log is replayed on top of it. */
class CheckpointFuzzTest {
    private static final SampleStore STORE = new SampleStore(true);

    static Stream<byte[]> seeds() throws IOException {
        return Stream.of(STORE.seed(SampleStore.CHECKPOINT));
    }

    @Test
    void theSeedGetsPastTheChecksums() throws IOException {
        assertThat(STORE.refusalWith(SampleStore.CHECKPOINT, STORE.seed(SampleStore.CHECKPOINT)))
                .isNull();
    }

    @MethodSource("seeds")
    @FuzzTest
    void aCheckpointIsCalledDamagedOrIsRestored(byte[] input) throws Exception {
        AllocationLimit.staysInProportion(input, checkpoint -> STORE.refusalWith(SampleStore.CHECKPOINT, checkpoint));
    }
}
