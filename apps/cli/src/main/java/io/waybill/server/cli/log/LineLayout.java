package io.waybill.server.cli.log;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.StackTraceElementProxy;
import ch.qos.logback.core.LayoutBase;
import io.waybill.core.text.OneLine;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** One line for each event: UTC time, level, source, message, causes. Only an error, being a bug, shows its stack. */
final class LineLayout extends LayoutBase<ILoggingEvent> {

    private static final int MAX_CAUSES = 5;
    private static final int MAX_FRAMES = 12;

    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    @Override
    public String doLayout(ILoggingEvent event) {
        String source = event.getLoggerName();
        StringBuilder line = new StringBuilder(TIME.format(Instant.ofEpochMilli(event.getTimeStamp())))
                .append(' ')
                .append(event.getLevel())
                .append(' ')
                .append(source, source.lastIndexOf('.') + 1, source.length())
                .append(": ")
                .append(event.getFormattedMessage());
        IThrowableProxy cause = event.getThrowableProxy();
        for (int i = 0; cause != null && i < MAX_CAUSES; i++, cause = cause.getCause()) {
            line.append(" | ").append(cause.getClassName());
            if (cause.getMessage() != null) {
                line.append(": ").append(cause.getMessage());
            }
            if (event.getLevel().isGreaterOrEqual(Level.ERROR)) {
                appendFrames(cause.getStackTraceElementProxyArray(), line);
            }
        }
        return OneLine.of(line.toString()).concat("\n");
    }

    private static void appendFrames(StackTraceElementProxy[] frames, StringBuilder line) {
        for (int i = 0; i < Math.min(frames.length, MAX_FRAMES); i++) {
            line.append(" < ").append(frames[i].getStackTraceElement());
        }
    }
}
