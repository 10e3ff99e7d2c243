package io.waybill.server.cli.client;

import io.waybill.core.text.Units;
import io.waybill.server.cli.api.ApiClient;
import io.waybill.server.cli.api.ApiException;
import io.waybill.server.cli.api.ApiPath;
import io.waybill.server.cli.store.BackupFolder;
import io.waybill.server.cli.store.FileFailures;
import io.waybill.server.cli.store.ReportJson;
import io.waybill.server.cli.store.ReportText;
import io.waybill.server.cli.store.StoreFolder;
import io.waybill.server.cli.text.Amounts;
import io.waybill.store.rescue.CopiedStore;
import io.waybill.store.rescue.DamageReport;
import io.waybill.store.rescue.NewStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

/** {@code waybill store backup}. */
@Command(
        name = "backup",
        description = "Copy a running broker's data into a new folder on this machine, and verify it.",
        footer = "To restore, run 'waybill serve --data' on a copy of that folder.")
public final class BackupCommand extends ClientCommand {

    @Parameters(
            paramLabel = "NEW-DIR",
            converter = Arguments.Name.class,
            description = "A folder that is empty or does not exist.")
    private String target = "";

    @Override
    int run(ApiClient api) throws ApiException, IOException {
        Path folder = Path.of(target);
        try {
            NewStore.requireVacant(folder);
        } catch (IOException e) {
            return fail(FileFailures.explain(e), ExitCode.USAGE);
        }
        long bytes;
        DamageReport report;
        List<String> leftOut;
        try (InputStream backup = api.download(ApiPath.to("backup"))) {
            bytes = BackupFolder.unpack(backup, folder);
            leftOut = BackupFolder.leftOut(folder);
            try (StoreFolder examined = new StoreFolder(folder)) {
                report = examined.report();
            }
            if (report.damage.count() == 0) {
                CopiedStore.checkAndSeal(folder, () -> {});
            }
        } catch (IOException e) {
            return fail(
                    "the backup failed: " + FileFailures.explain(e) + "; the broker's log may say more",
                    ExitCode.SOFTWARE);
        }
        List<String> lines = new ArrayList<>(ReportText.of(report));
        lines.addAll(leftOut);
        lines.add("Copied " + Amounts.messages(report.messages()) + " (" + Units.shortSize(bytes) + ") to " + folder
                + ".");
        var summary = ReportJson.of(report).put("bytes", bytes);
        leftOut.forEach(summary.putArray("leftOut")::add);
        show(summary, json -> lines);
        return report.damage.count() == 0
                ? ExitCode.OK
                : fail(
                        report.isLossless()
                                ? "the copy is damaged, though it lacks nothing. A broker repairs such damage by itself, so take another backup in a minute"
                                : "the copy lacks what is listed, which is damaged in the broker's own store. It has all else; see 'waybill store salvage'",
                        ExitCode.SOFTWARE);
    }
}
