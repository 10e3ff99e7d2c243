package io.waybill.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.waybill.core.record.Change;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.MethodSource;

/** The input is the whole log, which is replayed and then read. */
class SegmentFuzzTest {
    private static final SampleStore STORE = new SampleStore(false);

    static Stream<byte[]> seeds() throws IOException {
        return Stream.of(STORE.seed(SampleStore.SEGMENT));
    }

    @Test
    void theSeedHasEveryKindOfChangeAndGetsPastTheChecksums() throws IOException {
        assertThat(SampleStore.changes().stream().<Class<?>>map(Change::getClass))
                .containsAll(List.of(Change.class.getPermittedSubclasses()));
        byte[] seed = STORE.seed(SampleStore.SEGMENT);
        assertThat(STORE.refusalWith(SampleStore.SEGMENT, seed)).isNull();
        assertThat(STORE.refusalWith(SampleStore.SEGMENT, InputSplitter.join(List.of(seed, seed))))
                .isNotNull();
    }

    @MethodSource("seeds")
    @FuzzTest
    void aLogIsCalledDamagedOrIsRecovered(byte[] input) throws Exception {
        AllocationLimit.staysInProportion(input, segment -> STORE.refusalWith(SampleStore.SEGMENT, segment));
    }
}
