package io.waybill.server.cli.log;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.spi.ContextAwareBase;
import java.nio.charset.StandardCharsets;

/**
 * Sends the log to standard error. Logback finds this class as a service; setting it up in code spares the start-up
 * its XML machinery. Anyone who brings a Logback file of their own gets that instead.
 */
public final class LogSetup extends ContextAwareBase implements Configurator {

    /** The system property that holds the level of Waybill's own loggers. Libraries never log below WARN. */
    public static final String LEVEL_PROPERTY = "waybill.log.level";

    @Override
    public ExecutionStatus configure(LoggerContext context) {
        if (hasOwnFile()) {
            return ExecutionStatus.INVOKE_NEXT_IF_ANY;
        }
        LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
        encoder.setContext(context);
        encoder.setLayout(new LineLayout());
        encoder.setCharset(StandardCharsets.UTF_8);
        encoder.start();

        ConsoleAppender<ILoggingEvent> standardError = new ConsoleAppender<>();
        standardError.setContext(context);
        standardError.setTarget("System.err");
        standardError.setEncoder(encoder);
        standardError.start();

        Level level = Level.toLevel(System.getProperty(LEVEL_PROPERTY), Level.INFO);
        Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
        root.addAppender(standardError);
        root.setLevel(level.isGreaterOrEqual(Level.WARN) ? level : Level.WARN);
        context.getLogger("io.waybill").setLevel(level);
        // It warns several times a second while a node is away. The node itself says so once.
        context.getLogger("org.apache.ratis").setLevel(level.isGreaterOrEqual(Level.INFO) ? Level.ERROR : Level.INFO);
        if (level.isGreaterOrEqual(Level.INFO)) {
            // These log each request that meets a node as it starts or stops.
            context.getLogger("org.apache.ratis.server.RaftServer$Division").setLevel(Level.OFF);
            context.getLogger("org.apache.ratis.server.impl.SnapshotInstallationHandler")
                    .setLevel(Level.OFF);
        }
        // It logs each malformed document as an error, with a stack. The flow that was given one reports it.
        context.getLogger("org.apache.camel.converter.jaxp.XmlConverter").setLevel(Level.OFF);
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }

    private static boolean hasOwnFile() {
        return System.getProperty("logback.configurationFile") != null
                || LogSetup.class.getResource("/logback-test.xml") != null
                || LogSetup.class.getResource("/logback.xml") != null;
    }
}
