package io.waybill.e2e.where;

import static io.waybill.e2e.fixture.Timeouts.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.e2e.fixture.BrokerFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** One run of {@code ./waybill} against a broker, with its input and output in files. */
final class ClientCommandRun implements AutoCloseable {

    private final Process process;
    private final Path out;
    private final Path err;

    ClientCommandRun(BrokerFixture broker, Path folder, byte[] input, String... words) throws IOException {
        out = Files.createTempFile(folder, "out", null);
        err = Files.createTempFile(folder, "err", null);
        ProcessBuilder command = new ProcessBuilder(System.getProperty("e2e.launcher"))
                .directory(folder.toFile())
                .redirectInput(Files.write(Files.createTempFile(folder, "in", null), input)
                        .toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        command.command().addAll(List.of(words));
        command.environment().put("WAYBILL_URL", new WhereApi(broker).url());
        process = command.start();
    }

    ClientCommandRun exitsWith(int status) throws IOException {
        await("waybill to exit").until(() -> !process.isAlive());
        assertThat(process.exitValue()).as(out() + err()).isEqualTo(status);
        return this;
    }

    byte[] bytes() throws IOException {
        return Files.readAllBytes(out);
    }

    String out() throws IOException {
        return new String(bytes(), UTF_8);
    }

    String err() throws IOException {
        return Files.readString(err);
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
