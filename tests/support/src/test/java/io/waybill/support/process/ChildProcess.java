package io.waybill.support.process;

import static io.waybill.support.waiting.Timeouts.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A started {@link Program}. What it printed stays readable after its end, and it does not outlive the tests' JVM. */
public final class ChildProcess implements AutoCloseable {

    /** Generous, because the launcher may first have to build the product. Just under the limit of a test. */
    private static final Duration LIMIT = Duration.ofSeconds(170);

    private static final Queue<ChildProcess> STARTED = new ConcurrentLinkedQueue<>();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> STARTED.forEach(ChildProcess::discard)));
    }

    private final Path folder = Files.createTempDirectory("waybill-process");
    private final Path out = Files.createFile(folder.resolve("out"));
    private final Path err = Files.createFile(folder.resolve("err"));
    private final Process process;

    ChildProcess(ProcessBuilder builder, byte[] input) throws IOException {
        try {
            if (input != null) {
                builder.redirectInput(Files.write(folder.resolve("in"), input).toFile());
            }
            process = builder.redirectOutput(out.toFile())
                    .redirectError(err.toFile())
                    .start();
        } catch (IOException e) {
            FileTrees.delete(folder);
            throw e;
        }
        STARTED.add(this);
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Waits for it to end. */
    public int exitStatus() {
        await("the process to exit").atMost(LIMIT).until(() -> !isAlive());
        return process.exitValue();
    }

    public ChildProcess exitsWith(int status) throws IOException {
        assertThat(exitStatus()).as("the exit status, after: %s", printed()).isEqualTo(status);
        return this;
    }

    public byte[] bytes() throws IOException {
        return Files.readAllBytes(out);
    }

    public String out() throws IOException {
        return new String(bytes(), UTF_8);
    }

    public String err() throws IOException {
        return new String(Files.readAllBytes(err), UTF_8);
    }

    /** Its output, and then its errors. */
    public String printed() throws IOException {
        return out() + err();
    }

    /** The finished lines of its output that start so. */
    public List<String> lines(String start) throws IOException {
        String text = out();
        return text.substring(0, text.lastIndexOf('\n') + 1)
                .lines()
                .filter(line -> line.startsWith(start))
                .toList();
    }

    /** Waits for the first such line. There is none if the process ends without it. */
    public Optional<String> awaitLine(String start) throws IOException {
        await("a line that starts with '" + start + "'")
                .atMost(LIMIT)
                .until(() -> !isAlive() || !lines(start).isEmpty());
        return lines(start).stream().findFirst();
    }

    public String awaitLine() throws IOException {
        Optional<String> line = awaitLine("");
        assertThat(line).as("the first line; standard error has: %s", err()).isPresent();
        return line.orElseThrow();
    }

    /** Sends SIGTERM. */
    public void terminate() {
        process.destroy();
    }

    /** Sends SIGKILL, at once. */
    public void kill() {
        // Once it has ended, onExit() would wait for whichever process or thread has been given its id since.
        if (isAlive()) {
            process.destroyForcibly().onExit().join();
        }
    }

    /** Kills it and all that it has started. */
    @Override
    public void close() {
        if (isAlive()) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
        }
        kill();
    }

    private void discard() {
        close();
        FileTrees.delete(folder);
    }
}
