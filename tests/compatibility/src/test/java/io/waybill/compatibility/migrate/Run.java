package io.waybill.compatibility.migrate;

import static io.waybill.compatibility.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.compatibility.fixture.Broker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** One run of {@code ./waybill migrate}. */
final class Run implements AutoCloseable {

    private final Process process;
    private final Path out;
    private final Path err;

    Run(int fromPort, Broker to, Path folder, Map<String, String> environment, String... words) throws IOException {
        out = Files.createTempFile(folder, "out", null);
        err = Files.createTempFile(folder, "err", null);
        ProcessBuilder command = new ProcessBuilder(System.getProperty("compatibility.launcher"), "migrate")
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        command.command().addAll(List.of("--from", "tcp://127.0.0.1:" + fromPort));
        command.command().addAll(List.of(words));
        command.environment().put("WAYBILL_URL", "http://127.0.0.1:" + to.httpPort());
        command.environment().putAll(environment);
        process = command.start();
    }

    Run exitsWith(int status) throws IOException {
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
