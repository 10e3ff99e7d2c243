package io.waybill.bench.broker;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One installation of a broker, with a fresh folder and free ports, and the process that serves it. */
public final class Instance implements AutoCloseable {
    /** Long enough for a clean stop that writes a flight recording. */
    private static final long STOP_LIMIT_SECONDS = 20;

    private final Broker broker;
    private final Setup setup;
    private final Path folder;
    private final Path log;
    private final Ports ports;
    private final ProcessBuilder command;
    private @Nullable Process process;
    private @Nullable String settings;

    /** Installs the broker in {@code folder}, which {@link #close} deletes. It does not start it. */
    public Instance(Broker broker, Setup setup, Path folder, Path log) throws IOException, InterruptedException {
        this.broker = broker;
        this.setup = broker.relevantPartOf(setup);
        this.folder = Files.createDirectories(folder);
        this.log = log;
        this.ports = Ports.free();
        this.command = broker.install(this.setup, folder, ports)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(log.toFile()));
    }

    /** Launches the process, on whatever data an earlier one left, and does not wait for it to listen. */
    public void launch() throws IOException {
        process = command.start();
    }

    public void kill() throws InterruptedException {
        process().destroyForcibly().waitFor();
    }

    /** Freezes the process, so that its checkpoints and collections happen in its own turn and not in another's. */
    public void pause() throws IOException, InterruptedException {
        signal("STOP");
    }

    public void resume() throws IOException, InterruptedException {
        signal("CONT");
    }

    public boolean isAlive() {
        return process != null && process.isAlive();
    }

    public Ports ports() {
        return ports;
    }

    public Path dataFolder() {
        return folder.resolve("data");
    }

    /** Notes the settings in force. Call it once the broker is up, since some are read from its log. */
    public void recordSettings() throws IOException {
        settings = broker.describe(setup, folder, log);
    }

    public Optional<String> settings() {
        return Optional.ofNullable(settings);
    }

    /** User and system time of all the process's threads. */
    public Duration cpuTime() {
        return process().info().totalCpuDuration().orElseThrow(() -> new IllegalStateException("the broker exited"));
    }

    public long threadCount() throws IOException {
        return status("Threads:");
    }

    /** Resident memory that no file backs: heap, direct buffers, stacks and the JVM's own. */
    public long anonymousMemoryKb() throws IOException {
        return status("RssAnon:");
    }

    @Override
    public void close() throws IOException, InterruptedException {
        if (isAlive()) {
            resume();
            process().destroy();
            if (!process().waitFor(STOP_LIMIT_SECONDS, TimeUnit.SECONDS)) {
                kill();
            }
        }
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }

    private void signal(String name) throws IOException, InterruptedException {
        if (isAlive()) {
            Command.run("sh", "-c", "kill -" + name + " " + process().pid());
        }
    }

    private long status(String field) throws IOException {
        Path status = Path.of("/proc", Long.toString(process().pid()), "status");
        for (String line : Files.readAllLines(status)) {
            if (line.startsWith(field)) {
                return Long.parseLong(line.replaceAll("\\D", ""));
            }
        }
        throw new IOException(status + " has no " + field);
    }

    private Process process() {
        if (process == null) {
            throw new IllegalStateException(broker.name() + " has not been launched");
        }
        return process;
    }
}
