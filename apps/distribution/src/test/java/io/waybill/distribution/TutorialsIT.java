package io.waybill.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.process.Prerequisites;
import io.waybill.support.process.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The commands of the archive's README and tutorials work there, and print what the pages show. */
@Execution(ExecutionMode.CONCURRENT)
class TutorialsIT {

    @TempDir
    static Path elsewhere;

    private static Path installation;

    @TempDir
    Path emptyFolder;

    @BeforeAll
    static void install() throws IOException {
        Prerequisites.onPath("bash");
        Prerequisites.onPath("curl");
        installation = Archive.unpackInto(elsewhere);
        // Makes the class-data archive now, since a broker would leave that running in the background.
        Program.waybill(installation.resolve("bin/waybill"), "--version")
                .env("JAVA_HOME", System.getProperty("java.home"))
                .output();
    }

    @Test
    void theReadmeRunsABrokerAndFollowsAMessage() throws IOException {
        assertThat(follow("README.md", installation)).contains("bin/waybill receive orders");
    }

    @Test
    void theFirstTutorialParksAGroupAndCorrectsIt() throws IOException {
        assertThat(follow("docs/start/first-queue.md", emptyFolder)).contains("sh factory.sh");
    }

    @Test
    void theFlowTutorialDeliversOrdersFromRequestsAndFiles() throws IOException {
        assertThat(follow("docs/guides/flow-tutorial.md", emptyFolder)).contains("grep ann booked.txt");
    }

    private static List<String> follow(String page, Path folder) throws IOException {
        try (TutorialRun run = new TutorialRun(installation, folder)) {
            return run.follow(page);
        }
    }
}
