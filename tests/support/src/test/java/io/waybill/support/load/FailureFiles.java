package io.waybill.support.load;

import io.waybill.support.broker.BrokerFixture;
import io.waybill.support.history.Checker;
import io.waybill.support.history.ClientHistory;
import io.waybill.support.history.Violation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Keeps what a failed run leaves to debug, in a folder under target. */
final class FailureFiles {
    private static final int MAX_KEPT_OF_EACH_KIND = 500;

    private FailureFiles() {}

    static Path keep(String run, ClientHistory history, List<Violation> violations, List<LoadTarget> targets)
            throws IOException {
        Path folder = Files.createTempDirectory(
                Files.createDirectories(Path.of("target", "fault-runs").toAbsolutePath()), run + "-");
        Files.writeString(folder.resolve("violations.txt"), Checker.describe(violations, MAX_KEPT_OF_EACH_KIND));
        Files.write(folder.resolve("faults.txt"), history.faults());
        for (LoadTarget target : targets) {
            for (Map.Entry<String, BrokerFixture> process : target.processes().entrySet()) {
                Files.writeString(
                        folder.resolve(process.getKey() + ".log"),
                        process.getValue().log());
            }
        }
        return folder;
    }
}
