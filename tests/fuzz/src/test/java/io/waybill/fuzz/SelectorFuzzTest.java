package io.waybill.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.DictionaryEntries;
import com.code_intelligence.jazzer.junit.FuzzTest;
import io.waybill.core.message.Message;
import io.waybill.core.port.Selector;
import io.waybill.core.port.Selectors;
import io.waybill.selector.JmsSelectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

class SelectorFuzzTest {
    private static final Message MESSAGE = SampleMessages.message(1);

    static Stream<byte[]> seeds() {
        return Stream.of(
                        "make IN ('Saab', 'Vol''vo') AND price NOT BETWEEN -1 AND 2e3 OR used",
                        "NOT (doors * 0x2 + 07 / 1L % 2 >= - price) AND \"content-type\" IS NOT NULL",
                        "JMSCorrelationID = 'c' AND make + 'x' LIKE '_o%!%' ESCAPE '!' /* why */",
                        Selectors.CONVERT_STRINGS + "make <> 4 OR JMSType = TRUE")
                .map(text -> text.getBytes(UTF_8));
    }

    @MethodSource("seeds")
    @DictionaryEntries({" XPATH ", " NULL ", " FALSE ", "9223372036854775808", "--", "JMSPriority"})
    @FuzzTest
    void aSelectorIsRefusedWithItsPlaceOrCanJudgeAMessage(byte[] input) throws Exception {
        AllocationLimit.staysInProportion(input, SelectorFuzzTest::read);
    }

    private static void read(byte[] input) {
        Selector selector;
        try {
            selector = new JmsSelectors().compile(new String(input, UTF_8));
        } catch (IllegalArgumentException refused) {
            assertThat(refused).hasMessageStartingWith("The selector ");
            return;
        }
        // A queue looks only at the messages with the correlation id that a selector names.
        if (selector.matches(MESSAGE, 0) && selector.correlationId() != null) {
            assertThat(selector.correlationId()).isEqualTo(MESSAGE.correlationId());
        }
    }
}
