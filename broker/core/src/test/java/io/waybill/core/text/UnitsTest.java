package io.waybill.core.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnitsTest {

    @ParameterizedTest
    @CsvSource({"1500ms, 1s, 1.5 s", "90s, 1m30s, 90 s", "61m, 1h1m, 61 min", "25h, 1d1h, 25 h", "2d, 2d0h, 48 h"})
    void aDurationIsPrintedAsItWasReadOrRounded(String exact, String inTable, String inWords) {
        long ms = Units.parseMillis(exact).orElseThrow();

        assertThat(Units.exactDuration(ms)).isEqualTo(exact);
        assertThat(Units.shortDuration(Duration.ofMillis(ms))).isEqualTo(inTable);
        assertThat(Units.durationInWords(ms)).isEqualTo(inWords);
    }

    @ParameterizedTest
    @CsvSource({"1000, 1000b, 1 KB", "1536kb, 1.5mb, 1536 KB", "2gb, 2.0gb, 2048 MB"})
    void aSizeIsPrintedAsItWasReadOrRounded(String exact, String inTable, String inWords) {
        long bytes = Units.parseBytes(exact).orElseThrow();

        assertThat(Units.exactSize(bytes)).isEqualTo(exact);
        assertThat(Units.shortSize(bytes)).isEqualTo(inTable);
        assertThat(Units.sizeInWords(bytes)).isEqualTo(inWords);
    }

    @Test
    void aDurationNeedsItsUnitAndNothingWrapsRound() {
        assertThat(Units.parseMillis("30")).isEmpty();
        assertThat(Units.parseMillis("999999999999d")).hasValue(Long.MAX_VALUE);
        assertThatThrownBy(() -> Units.parseBytes("8388608tb")).isInstanceOf(ArithmeticException.class);
        assertThatThrownBy(() -> Units.parseBytes("9".repeat(20))).isInstanceOf(ArithmeticException.class);
    }
}
