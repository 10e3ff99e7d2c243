package io.waybill.support.broker;

import io.waybill.support.process.Program;
import java.nio.file.Path;

/** The brokers that the suite can run against, and how each is started. */
enum BrokerKind {
    WAYBILL("Waybill ready") {
        @Override
        Program command(Path launcher, Path data, int openWirePort, Path config, String javaOptions) {
            Program serve = Program.waybill(launcher, "serve", "--data", data.toString())
                    .with("--openwire-port", "" + openWirePort, "--stomp-port", "0", "--http-port", "0");
            if (config != null) {
                serve.with("--config", config.toString());
            }
            return serve.env("JAVA_OPTS", SHORT_LIVED + " " + javaOptions);
        }
    },

    CLASSIC("Classic ready") {
        @Override
        Program command(Path launcher, Path data, int openWirePort, Path config, String javaOptions) {
            if (config != null && !config.endsWith("activemq.xml")) {
                throw new IllegalStateException("A test that needs a waybill.yaml must be marked @WaybillOnly");
            }
            Program java = Program.jdkTool("java", "-XX:TieredStopAtLevel=1", "-De2e.logLevel=INFO")
                    .with("-cp", System.getProperty("java.class.path"));
            return config != null
                    ? java.with(ClassicFromXml.class.getName(), config.toString())
                    : java.with(System.getProperty("e2e.classicMain"), data.toString(), "" + openWirePort);
        }
    };

    /**
     * Few brokers here live long enough to repay the optimising compiler, and a later option can bring it back. Verifying
     * classes takes a tenth of a node's start, and is left to the tests of the launcher, the archive and the examples.
     */
    private static final String SHORT_LIVED =
            "-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";

    final String readyLinePrefix;

    BrokerKind(String readyLinePrefix) {
        this.readyLinePrefix = readyLinePrefix;
    }

    static BrokerKind underTest() {
        return valueOf(System.getProperty("e2e.broker"));
    }

    abstract Program command(Path launcher, Path data, int openWirePort, Path config, String javaOptions);
}
