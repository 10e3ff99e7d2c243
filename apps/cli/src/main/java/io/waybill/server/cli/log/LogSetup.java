package io.waybill.server.cli.log;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.LogbackServiceProvider;
import ch.qos.logback.classic.util.LogbackMDCAdapter;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import java.nio.charset.StandardCharsets;
import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.LoggerFactory;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;

/**
 * Sends the log to standard error. Setting Logback up in code spares the start its XML machinery, and the search for
 * services, which opens every jar.
 */
public final class LogSetup implements SLF4JServiceProvider {

    /** The system property that holds the level of Waybill's own loggers. Libraries never log below WARN. */
    public static final String LEVEL_PROPERTY = "waybill.log.level";

    private final LoggerContext context = new LoggerContext();
    private final IMarkerFactory markers = new BasicMarkerFactory();
    private final MDCAdapter mdc = new LogbackMDCAdapter();

    /** Call it before anything logs. Anyone who names a Logback file of their own gets that instead. */
    public static void choose() {
        if (System.getProperty("logback.configurationFile") == null) {
            System.setProperty(LoggerFactory.PROVIDER_PROPERTY_KEY, LogSetup.class.getName());
            System.setProperty("slf4j.internal.verbosity", "WARN");
        }
    }

    @Override
    public ILoggerFactory getLoggerFactory() {
        return context;
    }

    @Override
    public IMarkerFactory getMarkerFactory() {
        return markers;
    }

    @Override
    public MDCAdapter getMDCAdapter() {
        return mdc;
    }

    @Override
    public String getRequestedApiVersion() {
        return LogbackServiceProvider.REQUESTED_API_VERSION;
    }

    @Override
    public void initialize() {
        context.setMDCAdapter(mdc);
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
        context.start();
    }
}
