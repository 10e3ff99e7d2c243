package io.waybill.e2e.stomp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.waybill.e2e.fixture.BrokerFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** The STOMP libraries of other authors, each driven by a small program in {@code src/test/clients}. */
enum StompLibrary {
    STOMP_PY("stomp.py needs /usr/bin/python3 and Debian's python3-stomp") {
        @Override
        boolean prepare() throws IOException, InterruptedException {
            return succeeds(PYTHON, "-c", "import stomp");
        }

        @Override
        ProcessBuilder program(BrokerFixture broker) throws IOException {
            return new ProcessBuilder(
                    PYTHON, "-u", PROGRAMS.resolve("stomp_client.py").toString(), "" + broker.stompPort());
        }
    },

    STOMP_JS("@stomp/stompjs needs node, and npm to install it") {
        @Override
        boolean prepare() throws IOException, InterruptedException {
            Files.createDirectories(NODE_PREFIX);
            return succeeds("node", "--version")
                    && succeeds(
                            "npm",
                            "install",
                            "--prefix",
                            NODE_PREFIX.toString(),
                            "--prefer-offline",
                            "--ignore-scripts",
                            "--no-audit",
                            "--no-fund",
                            "@stomp/stompjs@7.5.0",
                            "ws@8.23.4");
        }

        @Override
        ProcessBuilder program(BrokerFixture broker) throws IOException {
            var program = new ProcessBuilder(
                    "node", PROGRAMS.resolve("stomp-client.js").toString(), "" + broker.webSocketPort());
            program.environment()
                    .put("NODE_PATH", NODE_PREFIX.resolve("node_modules").toString());
            return program;
        }
    };

    private static final String PYTHON = "/usr/bin/python3";
    private static final Path PROGRAMS = Path.of("src", "test", "clients").toAbsolutePath();
    private static final Path NODE_PREFIX = Path.of("target", "stompjs").toAbsolutePath();
    private static final long PREPARE_LIMIT_SECONDS = 90;

    private final String needs;

    StompLibrary(String needs) {
        this.needs = needs;
    }

    abstract boolean prepare() throws IOException, InterruptedException;

    /** The command, up to the words that say what it is to do. */
    abstract ProcessBuilder program(BrokerFixture broker) throws IOException;

    /** Skips the test if the library cannot be had, or with {@code CI=true} fails it. */
    void require() throws IOException, InterruptedException {
        boolean available = prepare();
        if ("true".equals(System.getenv("CI"))) {
            assertThat(available).as(needs).isTrue();
        }
        assumeTrue(available, needs);
    }

    private static boolean succeeds(String... command) throws InterruptedException {
        Process process;
        try {
            process = new ProcessBuilder(command)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
        } catch (IOException notInstalled) {
            return false;
        }
        try {
            return process.waitFor(PREPARE_LIMIT_SECONDS, TimeUnit.SECONDS) && process.exitValue() == 0;
        } finally {
            process.destroyForcibly();
        }
    }
}
