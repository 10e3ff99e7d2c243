package io.waybill.e2e.cluster;

import static io.waybill.e2e.fixture.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.e2e.fixture.Timeouts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A finished run of {@code ./waybill}. */
record CommandRun(int status, String out, String err) {

    static CommandRun run(String url, String... words) throws IOException {
        return run(Map.of("WAYBILL_URL", url), words);
    }

    static CommandRun run(Map<String, String> environment, String... words) throws IOException {
        Path out = Files.createTempFile("waybill", ".out");
        Path err = Files.createTempFile("waybill", ".err");
        ProcessBuilder command = new ProcessBuilder(System.getProperty("e2e.launcher"))
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        command.command().addAll(List.of(words));
        command.environment().putAll(environment);
        Process process = command.start();
        try {
            await("waybill to exit").atMost(Timeouts.LIMIT.multipliedBy(3)).until(() -> !process.isAlive());
            return new CommandRun(process.exitValue(), Files.readString(out), Files.readString(err));
        } finally {
            process.destroyForcibly();
            Files.delete(out);
            Files.delete(err);
        }
    }

    String output() {
        assertThat(status).as(out + err).isZero();
        return out;
    }

    String failure(int expectedStatus) {
        assertThat(status).as(out + err).isEqualTo(expectedStatus);
        return err;
    }
}
