package io.waybill.compatibility.load;

import io.waybill.compatibility.fixture.Broker;
import io.waybill.compatibility.history.Checker;
import io.waybill.compatibility.history.History;
import io.waybill.compatibility.history.Violation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Keeps what a failed run leaves to debug, in a folder under target. */
final class Evidence {
    private static final int MAX_KEPT_OF_EACH_KIND = 500;

    private Evidence() {}

    static Path keep(String run, History history, List<Violation> violations, List<Target> targets) throws IOException {
        Path folder = Files.createTempDirectory(
                Files.createDirectories(Path.of("target", "fault-runs").toAbsolutePath()), run + "-");
        Files.writeString(folder.resolve("violations.txt"), Checker.describe(violations, MAX_KEPT_OF_EACH_KIND));
        Files.write(folder.resolve("faults.txt"), history.faults());
        for (Target target : targets) {
            for (Map.Entry<String, Broker> process : target.processes().entrySet()) {
                Files.writeString(
                        folder.resolve(process.getKey() + ".log"),
                        process.getValue().log());
            }
        }
        return folder;
    }
}
