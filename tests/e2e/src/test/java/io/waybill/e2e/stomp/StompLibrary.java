package io.waybill.e2e.stomp;

import io.waybill.support.broker.BrokerFixture;
import io.waybill.support.process.Prerequisites;
import io.waybill.support.process.Program;
import java.io.IOException;
import java.nio.file.Path;

/** The STOMP libraries of other authors, each driven by a small program in {@code src/test/clients}. */
enum StompLibrary {
    STOMP_PY("/usr/bin/python3 and Debian's python3-stomp") {
        @Override
        boolean prepare() throws IOException {
            return Prerequisites.pythonHas("stomp");
        }

        @Override
        Program program(BrokerFixture broker) throws IOException {
            return Program.of(
                    Prerequisites.PYTHON,
                    "-u",
                    PROGRAMS.resolve("stomp_client.py").toString(),
                    "" + broker.stompPort());
        }
    },

    STOMP_JS("node, and npm to install @stomp/stompjs") {
        @Override
        boolean prepare() throws IOException {
            return Prerequisites.installWithNpm(NODE_PREFIX, "@stomp/stompjs@7.5.0", "ws@8.23.4");
        }

        @Override
        Program program(BrokerFixture broker) throws IOException {
            return Program.of("node", PROGRAMS.resolve("stomp-client.js").toString(), "" + broker.webSocketPort())
                    .env("NODE_PATH", NODE_PREFIX.resolve("node_modules").toString());
        }
    };

    private static final Path PROGRAMS = Path.of("src", "test", "clients").toAbsolutePath();
    private static final Path NODE_PREFIX = Path.of("target", "stompjs").toAbsolutePath();

    private final String needs;

    StompLibrary(String needs) {
        this.needs = needs;
    }

    abstract boolean prepare() throws IOException;

    /** The command, up to the words that say what it is to do. */
    abstract Program program(BrokerFixture broker) throws IOException;

    /** Skips the test if the library cannot be had, or with {@code CI=true} fails it. */
    void require() throws IOException {
        if (!prepare()) {
            throw Prerequisites.missing(needs);
        }
    }
}
