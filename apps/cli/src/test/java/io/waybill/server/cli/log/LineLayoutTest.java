package io.waybill.server.cli.log;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import io.waybill.core.text.OneLine;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class LineLayoutTest {

    @Test
    void aClientsTextCannotForgeALineOrDriveTheTerminal() {
        String rightToLeftOverride = Character.toString(0x202e);

        assertThat(line(Level.INFO, "Göteborg\r\nERROR\033[2J" + rightToLeftOverride, null))
                .isEqualTo("1970-01-01T00:00:00.007Z INFO Source: Client Göteborg\\r\\nERROR\\u001b[2J\\u202e\n");
    }

    @Test
    void aHugeNameIsCutAndTheLineSaysSo() {
        assertThat(line(Level.INFO, "x".repeat(1_000_000), null))
                .hasSizeLessThan(OneLine.MAX_CHARS + 100)
                .endsWith("more characters)\n");
    }

    @Test
    void causesStayOnTheLineAndOnlyAnErrorShowsItsStack() {
        Exception failure = new IllegalStateException("outer", new IOException("two\nlines"));

        assertThat(line(Level.WARN, "a", failure))
                .endsWith("a | java.lang.IllegalStateException: outer | java.io.IOException: two\\nlines\n");
        assertThat(line(Level.ERROR, "a", failure)).hasLineCount(1).contains("LineLayoutTest.java:");
    }

    private static String line(Level level, String clientText, Throwable cause) {
        var logger = new LoggerContext().getLogger("io.waybill.Source");
        LoggingEvent event = new LoggingEvent("", logger, level, "Client {}", cause, new Object[] {clientText});
        event.setTimeStamp(7);
        return new LineLayout().doLayout(event);
    }
}
