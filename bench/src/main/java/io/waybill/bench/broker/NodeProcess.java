package io.waybill.bench.broker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One process of a broker, which only a cluster has several of. */
final class NodeProcess {
    /** Long enough for a clean stop that writes a flight recording. */
    private static final long STOP_LIMIT_SECONDS = 20;

    final NodePorts ports;
    final Path folder;
    final Path log;
    private final ProcessBuilder command;
    private @Nullable Process process;

    NodeProcess(NodePorts ports, Path folder, Path log, ProcessBuilder command) {
        this.ports = ports;
        this.folder = folder;
        this.log = log;
        this.command = command.redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
    }

    void launch() throws IOException {
        process = command.start();
    }

    void kill() throws InterruptedException {
        process().destroyForcibly().waitFor();
    }

    void stop() throws InterruptedException {
        if (isAlive()) {
            List<ProcessHandle> children = process().descendants().toList();
            process().destroy();
            if (!process().waitFor(STOP_LIMIT_SECONDS, TimeUnit.SECONDS)) {
                kill();
            }
            children.forEach(ProcessHandle::destroy);
        }
    }

    boolean isAlive() {
        return process != null && process.isAlive();
    }

    long pid() {
        return process().pid();
    }

    Duration cpuTime() {
        return process().info().totalCpuDuration().orElseThrow(() -> new IllegalStateException("the broker exited"));
    }

    /** A number from the kernel's status file for the process. */
    long status(String field) throws IOException {
        Path status = Path.of("/proc", Long.toString(pid()), "status");
        for (String line : Files.readAllLines(status)) {
            if (line.startsWith(field)) {
                return Long.parseLong(line.replaceAll("\\D", ""));
            }
        }
        throw new IOException(status + " has no " + field);
    }

    private Process process() {
        if (process == null) {
            throw new IllegalStateException("the broker in " + folder + " has not been launched");
        }
        return process;
    }
}
