package io.waybill.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.waybill.core.engine.feature.schedule.Cron;
import java.time.Instant;
import java.time.ZoneId;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

class CronFuzzTest {
    private static final ZoneId ZONE = ZoneId.of("Europe/Stockholm");
    /** Half an hour before its clocks go forward. */
    private static final long NOW_MS = Instant.parse("2027-03-28T00:30:00Z").toEpochMilli();

    static Stream<byte[]> seeds() {
        return Stream.of("* * * * *", "0,30 2-4/2 ? 1-12 7", "*/15 0 29 2 *").map(text -> text.getBytes(UTF_8));
    }

    @MethodSource("seeds")
    @FuzzTest
    void anExpressionIsRefusedOrNamesALaterMinute(byte[] input) throws Exception {
        AllocationLimit.staysInProportion(input, CronFuzzTest::read);
    }

    private static void read(byte[] input) {
        try {
            long nextMs = Cron.parse(new String(input, UTF_8)).nextAfter(NOW_MS, ZONE);
            assertThat(nextMs).isGreaterThan(NOW_MS);
            assertThat(nextMs % 60_000).isZero();
        } catch (IllegalArgumentException refused) {
            assertThat(refused).isExactlyInstanceOf(IllegalArgumentException.class);
        }
    }
}
