package io.waybill.e2e.faults;

import static io.waybill.e2e.fixture.Timeouts.await;

import io.waybill.e2e.fixture.BrokerFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Has strace answer a running broker's system calls on one file with EIO, as a failing disk would, until it is closed. */
final class FailingSystemCalls implements AutoCloseable {

    /** The threads that write the store. Leaving the others alone keeps the broker fast. */
    private static final List<String> THREADS = List.of("waybill-engine", "waybill-log", "waybill-upkeep");

    private final Path output = Files.createTempFile("waybill-strace", ".txt");
    private final Process strace;

    private FailingSystemCalls(BrokerFixture broker, Path file, String calls, String when) throws IOException {
        List<String> threads = threadsOf(broker);
        List<String> command = new ArrayList<>(List.of(FaultTools.onPath("strace"), "-P", file.toString()));
        command.addAll(List.of("-e", "trace=" + calls, "-e", "inject=" + calls + ":error=EIO:when=" + when));
        command.addAll(List.of("-p", String.join(",", threads)));
        strace = new ProcessBuilder(command).redirectError(output.toFile()).start();
        await("strace to attach").until(() -> !strace.isAlive() || count(" attached") == threads.size());
        if (count(" attached") == 0) {
            String refusal = Files.readString(output);
            close();
            throw FaultTools.missing("the right to trace a process: " + refusal);
        }
    }

    /** A second try would succeed, as it does on Linux, although the data may be gone. */
    static FailingSystemCalls nextSync(BrokerFixture broker, Path file) throws IOException {
        return new FailingSystemCalls(broker, file, "fdatasync,fsync", "1");
    }

    static FailingSystemCalls everyWrite(BrokerFixture broker, Path file) throws IOException {
        return new FailingSystemCalls(broker, file, "pwrite64", "1+");
    }

    long failed() throws IOException {
        return count("(INJECTED)");
    }

    @Override
    public void close() throws IOException {
        strace.destroy();
        strace.onExit().join();
        Files.deleteIfExists(output);
    }

    private long count(String text) throws IOException {
        return Files.readAllLines(output).stream()
                .filter(line -> line.contains(text))
                .count();
    }

    /** The store starts its threads as it needs them, which for an idle broker is within a second. */
    private static List<String> threadsOf(BrokerFixture broker) {
        return await("the store's threads")
                .ignoreExceptionsInstanceOf(IOException.class)
                .until(() -> present(broker), threads -> threads.size() == THREADS.size());
    }

    private static List<String> present(BrokerFixture broker) throws IOException {
        List<String> ids = new ArrayList<>();
        try (Stream<Path> tasks = Files.list(Path.of("/proc/" + broker.pid() + "/task"))) {
            for (Path task : tasks.toList()) {
                if (THREADS.stream().anyMatch(Files.readString(task.resolve("comm"))::startsWith)) {
                    ids.add(task.getFileName().toString());
                }
            }
        }
        return ids;
    }
}
