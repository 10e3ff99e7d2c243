package io.waybill.server.cli;

import io.waybill.server.broker.DataFolder;
import io.waybill.server.cli.client.BackupCommand;
import io.waybill.server.cli.store.FileFailures;
import io.waybill.server.cli.store.ReportJson;
import io.waybill.server.cli.store.ReportText;
import io.waybill.server.cli.store.StoreFolder;
import io.waybill.server.cli.text.Amounts;
import io.waybill.server.cli.text.Terminal;
import io.waybill.store.rescue.DamageReport;
import io.waybill.store.rescue.NewStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code waybill store}: checks, rescues and copies data folders. */
@Command(
        name = "store",
        description = "Verify or salvage a data folder, or back up a running broker.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {StoreCommand.Verify.class, StoreCommand.Salvage.class, BackupCommand.class})
final class StoreCommand {

    private StoreCommand() {}

    abstract static class OnFolder implements Callable<Integer> {
        final Terminal terminal = Terminal.ofThisProcess();

        @Parameters(
                index = "0",
                paramLabel = "DIR",
                converter = ServeCommand.Folder.class,
                description = "The data folder of a broker that is not running. Nothing in it is changed.")
        Path folder = Path.of("");

        @Option(names = "--json", description = "Print JSON, for scripts.")
        private boolean json;

        /** Returns the exit status. */
        abstract int run(StoreFolder examined) throws IOException;

        void checkWords() throws IOException {}

        @Override
        public final Integer call() {
            int failure = ExitCode.USAGE;
            try {
                checkWords();
                try (StoreFolder examined = new StoreFolder(folder)) {
                    failure = ExitCode.SOFTWARE;
                    return run(examined);
                }
            } catch (IOException e) {
                terminal.error(FileFailures.explain(e));
                return failure;
            }
        }

        final void print(DamageReport report, String conclusion) throws IOException {
            if (json) {
                terminal.json(ReportJson.of(report));
            } else {
                terminal.lines(ReportText.of(report));
                terminal.line(conclusion);
            }
        }
    }

    @Command(
            name = "verify",
            description = "Check every frame of a data folder, and that each message in it can be read.",
            exitCodeList = {"0:sound", "1:damaged", "2:not checked: in use, unreadable, or no data folder"})
    static final class Verify extends OnFolder {
        @Override
        int run(StoreFolder examined) throws IOException {
            DamageReport report = examined.report();
            String messages = Amounts.messages(report.messages());
            if (report.damage.count() == 0) {
                print(report, folder + " is sound. It holds " + messages + ".");
                return ExitCode.OK;
            }
            String conclusion;
            if (!examined.isStoreDamaged()) {
                conclusion = "Only the trace is damaged. A broker starts with " + messages
                        + ", and its searches report a gap.";
            } else if (report.isLossless()) {
                conclusion = folder + " is damaged, but nothing is lost. It holds " + messages
                        + ". A broker repairs it, or else refuses it, and then 'waybill store salvage' saves everything.";
            } else {
                conclusion = folder + " is damaged. 'waybill store salvage' would save " + messages + ".";
            }
            print(report, conclusion);
            return ExitCode.SOFTWARE;
        }
    }

    @Command(
            name = "salvage",
            description = "Save what is left of a damaged data folder into a new one, and list what is not.",
            exitCodeList = {
                "0:the new folder is written, whatever was lost",
                "1:it could not be written",
                "2:bad usage, or DIR cannot be read"
            })
    static final class Salvage extends OnFolder {
        @Parameters(
                index = "1",
                paramLabel = "NEW-DIR",
                converter = ServeCommand.Folder.class,
                description = "A folder that is empty or does not exist.")
        private Path target = Path.of("");

        @Override
        void checkWords() throws IOException {
            NewStore.requireVacant(target);
            Path existing = target.toAbsolutePath().normalize();
            while (!Files.exists(existing)) {
                existing = Objects.requireNonNull(existing.getParent());
            }
            if (Files.exists(folder) && existing.toRealPath().startsWith(folder.toRealPath())) {
                throw new IOException(target + " lies inside " + folder + ", which a salvage must not change");
            }
        }

        @Override
        int run(StoreFolder examined) throws IOException {
            examined.salvageTo(target);
            print(
                    examined.report(),
                    "Saved " + Amounts.messages(examined.report().messages()) + " to " + target
                            + ". The JSON report is " + target.resolve(DataFolder.SALVAGE_REPORT) + ".");
            return ExitCode.OK;
        }
    }
}
