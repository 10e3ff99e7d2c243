package io.waybill.e2e.faults;

import static io.waybill.support.waiting.Timeouts.await;

import io.waybill.support.broker.BrokerFixture;
import io.waybill.support.process.ChildProcess;
import io.waybill.support.process.Prerequisites;
import io.waybill.support.process.Program;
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

    private final ChildProcess strace;

    private FailingSystemCalls(BrokerFixture broker, Path file, String calls, String when) throws IOException {
        List<String> threads = threadsOf(broker);
        strace = Program.of(Prerequisites.onPath("strace"), "-P", file.toString())
                .with("-e", "trace=" + calls, "-e", "inject=" + calls + ":error=EIO:when=" + when)
                .with("-p", String.join(",", threads))
                .start();
        await("strace to attach").until(() -> !strace.isAlive() || count(" attached") == threads.size());
        if (count(" attached") == 0) {
            close();
            throw Prerequisites.missing("the right to trace a process: " + strace.err());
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
    public void close() {
        strace.terminate();
        strace.exitStatus();
    }

    private long count(String text) throws IOException {
        return strace.err().lines().filter(line -> line.contains(text)).count();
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
