package io.waybill.server.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A launcher running as a process of its own, with its output in files. */
final class LauncherProcess implements AutoCloseable {

    static final Path LAUNCHER = Path.of(System.getProperty("waybill.launcher"));

    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private final Process process;
    private final Path out;
    private final Path err;

    LauncherProcess(Path launcher, Path folder, Map<String, String> environment, List<String> words)
            throws IOException {
        out = Files.createTempFile(folder, "out", ".txt");
        err = Files.createTempFile(folder, "err", ".txt");
        ProcessBuilder builder = new ProcessBuilder(Stream.concat(Stream.of(launcher.toString()), words.stream())
                        .toList())
                .directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        List.of("JAVA_OPTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
                .forEach(builder.environment()::remove);
        builder.environment().putAll(environment);
        process = builder.start();
    }

    int exitStatus() throws InterruptedException {
        assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                .as("exited")
                .isTrue();
        return process.exitValue();
    }

    String out() throws IOException {
        return Files.readString(out);
    }

    String err() throws IOException {
        return Files.readString(err);
    }

    String awaitLine() throws IOException {
        await().atMost(PATIENCE).until(() -> out().endsWith("\n") || !process.isAlive());
        assertThat(out()).as("output; standard error has: %s", err()).endsWith("\n");
        return out().strip();
    }

    /** Waits for the ready line and returns its address with this scheme. */
    URI address(String scheme) throws IOException {
        return Stream.of(awaitLine().split(" ", -1))
                .filter(word -> word.startsWith(scheme + "://"))
                .map(URI::create)
                .findFirst()
                .orElseThrow();
    }

    void terminate() {
        process.destroy();
    }

    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
    }
}
