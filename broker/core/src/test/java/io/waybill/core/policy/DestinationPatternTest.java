package io.waybill.core.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DestinationPatternTest {

    @ParameterizedTest
    @CsvSource({
        "price, price, true",
        "price, Price, false",
        "price, price.eu, false",
        "price.eu, price, false",
        "price.*, price.eu, true",
        "price.*, price, false",
        "price.*, price.eu.gold, false",
        "*.eu, price.eu, true",
        "*.eu, price.us, false",
        "price.>, price, true",
        "price.>, price.eu.gold, true",
        "price.>, prices.eu, false",
        "price.*.>, price, false",
        "price.*.>, price.eu, true",
        ">, anything.at.all, true",
        "price*, prices, false",
        "price*, price*, true"
    })
    void wildcardsStandForWholeParts(String pattern, String name, boolean matches) {
        assertThat(DestinationPattern.parse(pattern).matches(name)).isEqualTo(matches);
    }

    @Test
    void theLeftmostDifferenceDecidesWhichPatternIsNarrower() {
        assertThat(Stream.of("a.b", "*.b", "a.*", ">", "a.b.>", "a.>", "*.*", "a.*.>")
                        .map(DestinationPattern::parse)
                        .sorted(DestinationPattern.BROADEST_FIRST)
                        .map(DestinationPattern::toString))
                .containsExactly(">", "*.*", "*.b", "a.>", "a.*.>", "a.*", "a.b.>", "a.b");
    }

    @Test
    void theRestWildcardMustComeLast() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> DestinationPattern.parse(">.DLQ"))
                .withMessageContaining(">.DLQ");
    }
}
