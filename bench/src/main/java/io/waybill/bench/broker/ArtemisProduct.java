package io.waybill.bench.broker;

import io.waybill.bench.broker.BrokerSetup.Feature;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** ActiveMQ Artemis, as its own {@code create} command sets it up and calibrates it for this disk. */
public final class ArtemisProduct implements BrokerProduct {
    /** The options of Artemis's own profile, less its heap size and those for the web console. */
    private static final String JAVA_OPTIONS = "-XX:AutoBoxCacheMax=20000 -XX:+UseG1GC -XX:+UseStringDeduplication"
            + " -Dlog4j2.disableJmx=true --add-opens java.base/jdk.internal.misc=ALL-UNNAMED";

    private static final String CREATE_OPTIONS = "--silent --user bench --password bench --allow-anonymous"
            + " --host 127.0.0.1 --no-web --no-amqp-acceptor --no-mqtt-acceptor --no-stomp-acceptor"
            + " --no-hornetq-acceptor";

    private final Path home;

    public ArtemisProduct(Path home) {
        this.home = home;
    }

    @Override
    public String name() {
        return "Artemis";
    }

    @Override
    public BrokerSetup relevantPartOf(BrokerSetup setup) {
        return new BrokerSetup(setup.heapMb(), setup.favoursLatency(), setup.features(), Optional.empty());
    }

    @Override
    public ProcessBuilder install(BrokerSetup setup, Path folder, NodePorts ports, List<NodePorts> members)
            throws IOException, InterruptedException {
        List<String> create =
                new ArrayList<>(List.of(home.resolve("bin/artemis").toString(), "create"));
        create.addAll(List.of(CREATE_OPTIONS.split(" ", -1)));
        create.addAll(List.of("--default-port", Integer.toString(ports.openWire())));
        // Left to itself, create takes AIO where libaio and the file system allow it, and NIO elsewhere.
        if (setup.favoursLatency()) {
            create.add("--nio");
        }
        if (setup.has(Feature.ADVISORIES)) {
            create.add("--support-advisory");
        }
        create.add(folder.toString());
        ExternalCommand.run(create.toArray(String[]::new));

        // The critical analyzer would halt a broker that was paused for another's turn.
        replaceInConfig(
                folder,
                "<critical-analyzer>true</critical-analyzer>",
                "<critical-analyzer>false</critical-analyzer><security-enabled>false</security-enabled>");
        if (setup.has(Feature.VIRTUAL_TOPICS)) {
            replaceInConfig(folder, "OPENWIRE;", "OPENWIRE;virtualTopicConsumerWildcards=Consumer.*.%3E%3B2;");
        }
        if (setup.has(Feature.STOMP)) {
            addAcceptor(folder, "stomp", ports.stomp(), "protocols=STOMP;anycastPrefix=/queue/");
        }
        if (setup.has(Feature.TLS)) {
            addAcceptor(
                    folder,
                    "tls",
                    ports.tls(),
                    "protocols=OPENWIRE;supportAdvisory=false;sslEnabled=true;keyStorePath="
                            + new SelfSignedKeys(folder).file() + ";keyStorePassword=" + SelfSignedKeys.PASSWORD);
        }

        ProcessBuilder command =
                new ProcessBuilder(folder.resolve("bin/artemis").toString(), "run");
        command.environment().put("JAVA_ARGS", setup.heapOption() + " " + JAVA_OPTIONS);
        return command;
    }

    @Override
    public String describe(BrokerSetup setup, Path folder, Path log) throws IOException {
        String journal = find(log, "Using (\\w+) Journal");
        boolean fellBack = !setup.favoursLatency() && !journal.equals("AIO");
        return "Artemis " + find(log, "Artemis (\\d\\S+)")
                + (setup.favoursLatency() ? " for sync1 and latency" : "")
                + ": `" + setup.heapOption() + "`, " + journal + " journal according to its log"
                + (fellBack ? " (**not its best: AIO needs libaio**)" : "")
                + (setup.has(Feature.ADVISORIES) ? ", advisories for temporary queues" : "")
                + ", journal-datasync " + find(config(folder), "<journal-datasync>(\\w+)<")
                + ", calibrated buffer timeout " + find(config(folder), "<journal-buffer-timeout>(\\d+)<")
                + " ns, no security or critical analyzer";
    }

    private static void addAcceptor(Path folder, String name, int port, String options) throws IOException {
        replaceInConfig(
                folder,
                "</acceptors>",
                "<acceptor name=\"" + name + "\">tcp://127.0.0.1:" + port + "?tcpSendBufferSize=1048576;"
                        + "tcpReceiveBufferSize=1048576;useEpoll=true;" + options + "</acceptor></acceptors>");
    }

    private static void replaceInConfig(Path folder, String text, String replacement) throws IOException {
        String generated = Files.readString(config(folder));
        if (!generated.contains(text)) {
            throw new IOException(config(folder) + " has no " + text + " to replace");
        }
        Files.writeString(config(folder), generated.replace(text, replacement));
    }

    private static Path config(Path folder) {
        return folder.resolve("etc/broker.xml");
    }

    private static String find(Path file, String pattern) throws IOException {
        Matcher matcher = Pattern.compile(pattern).matcher(Files.readString(file));
        if (!matcher.find()) {
            throw new IOException(file + " has nothing like '" + pattern + "'");
        }
        return matcher.group(1);
    }
}
