package io.waybill.server.cli;

import io.waybill.config.ConfigException;
import io.waybill.core.text.OneLine;
import io.waybill.server.broker.StartException;
import io.waybill.server.cli.client.ClientCommands;
import io.waybill.server.cli.log.LogSetup;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code waybill} command. Whatever goes wrong ends as one line on standard error and an exit status. */
@Command(
        name = "waybill",
        description = "A message broker for guaranteed, ordered delivery, for ActiveMQ Classic's clients.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = ScopeType.INHERIT,
        synopsisSubcommandLabel = "COMMAND",
        exitCodeListHeading = "Exit status:%n",
        exitCodeList = {"0:done", "1:failed, or not found", "2:bad usage or configuration"})
public final class Main implements Callable<Integer> {

    private Main() {}

    public static void main(String[] args) {
        // Spares picocli loading converters for types that no option has.
        System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
        System.setProperty("picocli.disable.closures", "true");
        // Hosts are resolved by the JDK, so Vert.x need not load a DNS client of its own at start-up.
        System.getProperties().putIfAbsent("vertx.disableDnsResolver", "true");
        // Channel ids never leave the process, so Netty need not look for a network card, and warn if there is none.
        System.getProperties().putIfAbsent("io.netty.machineId", "02:00:00:00:00:01");
        // Netty would load the flight recorder to register its allocator's events.
        System.getProperties().putIfAbsent("io.netty.jfr.enabled", "false");
        LogSetup.choose();
        String firstWord = args.length == 0 ? "" : args[0];
        CommandLine waybill = firstWord.equals("serve") ? commandLineToServe() : commandLine(firstWord);
        int status = waybill.execute(args);
        endHttpClients();
        System.exit(status);
    }

    private static CommandLine commandLineToServe() {
        LibraryPreloader preload = new LibraryPreloader();
        preload.start();
        CommandLine waybill = commandLine("serve");
        preload.awaitLogging();
        return waybill;
    }

    /** The JVM waits 300 ms at its exit for their selectors, and Java 17 has no other way to close one. */
    private static void endHttpClients() {
        Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("HttpClient-"))
                .forEach(Thread::interrupt);
    }

    @Override
    public Integer call() {
        commandLine("").usage(System.err);
        return ExitCode.USAGE;
    }

    /** Picocli builds every command that it is given, so it gets only the one that the first word names, if any does. */
    static CommandLine commandLine(String firstWord) {
        CommandLine waybill = new CommandLine(new Main());
        for (Class<?> command : commandsFor(firstWord)) {
            waybill.addSubcommand(command);
        }
        return waybill.setExpandAtFiles(false)
                .setParameterExceptionHandler(Main::badUsage)
                .setExecutionExceptionHandler(Main::failed);
    }

    private static List<Class<?>> commandsFor(String firstWord) {
        if (firstWord.equals("serve")) {
            return List.of(ServeCommand.class);
        }
        List<Class<?>> all = new ArrayList<>(List.of(ServeCommand.class, ConfigCommand.class, DemoCommand.class));
        all.addAll(ClientCommands.ALL);
        all.add(StoreCommand.class);
        all.add(PasswordCommand.class);
        all.add(CompletionCommand.class);
        List<Class<?>> named = all.stream()
                .filter(command -> command.getAnnotation(Command.class).name().equals(firstWord))
                .toList();
        return named.isEmpty() ? all : named;
    }

    static void printError(String message) {
        System.err.println("waybill: " + OneLine.of(message));
    }

    private static int badUsage(ParameterException e, String[] args) {
        List<String> similar =
                e instanceof UnmatchedArgumentException unmatched ? unmatched.getSuggestions() : List.of();
        String advice = similar.isEmpty()
                ? "see '" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help'"
                : "did you mean " + similar.get(0) + "?";
        printError(e.getMessage() + "; " + advice);
        return ExitCode.USAGE;
    }

    private static int failed(Exception e, CommandLine command, ParseResult parsed) {
        if (e instanceof ConfigException || e instanceof StartException) {
            printError(String.valueOf(e.getMessage()));
            // Route files are read only once the broker is starting.
            return Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                            .anyMatch(ConfigException.class::isInstance)
                    ? ExitCode.USAGE
                    : ExitCode.SOFTWARE;
        }
        LoggerFactory.getLogger(Main.class).error("'{}' failed unexpectedly", command.getCommandName(), e);
        return ExitCode.SOFTWARE;
    }

    /** The version in the jar's manifest. */
    static final class Version implements IVersionProvider {

        @Override
        public String[] getVersion() {
            String version = Main.class.getPackage().getImplementationVersion();
            return new String[] {"Waybill " + Objects.requireNonNullElse(version, "(not packaged)")};
        }
    }
}
