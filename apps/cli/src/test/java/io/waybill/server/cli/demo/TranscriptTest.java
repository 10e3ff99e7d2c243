package io.waybill.server.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TranscriptTest {

    private static final List<ReceivedMessage> EXPECTED = deliveries("a1 b2 a3");

    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
    private final Transcript transcript = new Transcript(new PrintStream(printed, true, UTF_8));

    @Test
    void consumersMayRunAheadOfEachOther() throws WrongDeliveryException {
        transcript.check(deliveries("b2 a1 a3"), EXPECTED, "the rule");

        assertThat(printed.toString(UTF_8)).containsSubsequence("a <- 1, 3", "b <- 2", "ok: the rule");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a1 b2", "a1 b2 a3 a3", "a3 b2 a1", "a1 b2 b3"})
    void aLostRepeatedReorderedOrMisroutedMessageFailsTheDemo(String received) {
        assertThatThrownBy(() -> transcript.check(deliveries(received), EXPECTED, "the rule"))
                .isInstanceOf(WrongDeliveryException.class)
                .hasMessageContaining("the rule");
        assertThat(printed.toString(UTF_8)).contains("WRONG").doesNotContain("ok:");
    }

    private static List<ReceivedMessage> deliveries(String consumerAndLabelEach) {
        return Stream.of(consumerAndLabelEach.split(" ", -1))
                .map(word -> new ReceivedMessage(word.substring(0, 1), word.substring(1)))
                .toList();
    }
}
