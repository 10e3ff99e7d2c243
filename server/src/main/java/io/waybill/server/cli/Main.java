package io.waybill.server.cli;

import io.waybill.config.ConfigException;
import io.waybill.server.broker.StartException;
import io.waybill.server.log.OneLine;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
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
        subcommands = {ServeCommand.class, DemoCommand.class},
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = ScopeType.INHERIT,
        synopsisSubcommandLabel = "COMMAND",
        exitCodeListHeading = "Exit status:%n",
        exitCodeList = {"0:done", "1:failed", "2:bad usage or configuration"})
public final class Main implements Callable<Integer> {

    private Main() {}

    public static void main(String[] args) {
        // Spares picocli loading converters for types that no option has.
        System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
        System.setProperty("picocli.disable.closures", "true");
        System.exit(commandLine().execute(args));
    }

    @Override
    public Integer call() {
        commandLine().usage(System.err);
        return ExitCode.USAGE;
    }

    private static CommandLine commandLine() {
        return new CommandLine(new Main())
                .setExpandAtFiles(false)
                .setParameterExceptionHandler(Main::badUsage)
                .setExecutionExceptionHandler(Main::failed);
    }

    static void printError(String message) {
        System.err.println("waybill: " + OneLine.of(message));
    }

    private static int badUsage(ParameterException e, String[] args) {
        List<String> similar =
                e instanceof UnmatchedArgumentException unmatched ? unmatched.getSuggestions() : List.of();
        String advice = similar.isEmpty()
                ? "see '" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help'"
                : "did you mean " + String.join(" or ", similar) + "?";
        printError(e.getMessage() + "; " + advice);
        return ExitCode.USAGE;
    }

    private static int failed(Exception e, CommandLine command, ParseResult parsed) {
        if (e instanceof ConfigException || e instanceof StartException) {
            printError(String.valueOf(e.getMessage()));
            return e instanceof ConfigException ? ExitCode.USAGE : ExitCode.SOFTWARE;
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
