package io.waybill.e2e.migrate;

import static io.waybill.e2e.fixture.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.e2e.fixture.BrokerFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** One run of {@code ./waybill migrate}. */
final class MigrationRun implements AutoCloseable {

    private final Process process;
    private final Path out;
    private final Path err;

    MigrationRun(int fromPort, BrokerFixture to, Path folder, Map<String, String> environment, String... words)
            throws IOException {
        out = Files.createTempFile(folder, "out", null);
        err = Files.createTempFile(folder, "err", null);
        ProcessBuilder command = new ProcessBuilder(System.getProperty("e2e.launcher"), "migrate")
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        command.command().addAll(List.of("--from", "tcp://127.0.0.1:" + fromPort));
        command.command().addAll(List.of(words));
        command.environment().put("WAYBILL_URL", "http://127.0.0.1:" + to.httpPort());
        command.environment().putAll(environment);
        process = command.start();
    }

    MigrationRun exitsWith(int status) throws IOException {
        await("migrate to exit").atMost(Duration.ofMinutes(2)).until(() -> !process.isAlive());
        assertThat(process.exitValue()).as(out() + err()).isEqualTo(status);
        return this;
    }

    boolean isAlive() {
        return process.isAlive();
    }

    /** With the table's columns one space apart. */
    String out() throws IOException {
        return Files.readString(out).replaceAll(" +", " ");
    }

    String err() throws IOException {
        return Files.readString(err);
    }

    /** Sends SIGKILL. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
