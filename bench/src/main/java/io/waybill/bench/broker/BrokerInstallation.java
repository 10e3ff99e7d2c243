package io.waybill.bench.broker;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One installation of a broker, with a fresh folder and free ports, and the processes that serve it. */
public final class BrokerInstallation implements AutoCloseable {
    private final BrokerProduct broker;
    private final BrokerSetup setup;
    private final Path folder;
    private final List<NodeProcess> nodes = new ArrayList<>();
    private @Nullable String settings;
    private int destinations;

    /**
     * Installs the broker in {@code folder}, which {@link #close} deletes. It does not start it.
     *
     * @param logs where the output goes, less the ending of the file's name
     */
    public BrokerInstallation(BrokerProduct broker, BrokerSetup setup, Path folder, Path logs)
            throws IOException, InterruptedException {
        this.broker = broker;
        this.setup = broker.relevantPartOf(setup);
        this.folder = folder;
        List<NodePorts> members = NodePorts.free(this.setup.nodes());
        for (NodePorts ports : members) {
            String name = members.size() == 1 ? "" : NodePorts.nodeName(nodes.size());
            Path own = Files.createDirectories(folder.resolve(name));
            Path log = Path.of(logs + name + ".log");
            nodes.add(new NodeProcess(ports, own, log, broker.install(this.setup, own, ports, members)));
            if (this.setup.has(BrokerSetup.Feature.TLS)) {
                new SelfSignedKeys(own).create();
            }
        }
    }

    /** Launches the processes, on whatever data earlier ones left, and does not wait for them to listen. */
    public void launch() throws IOException {
        for (NodeProcess node : nodes) {
            node.launch();
        }
    }

    /** Sends SIGKILL to the process that has this OpenWire port. */
    public void kill(int openWirePort) throws InterruptedException {
        nodes.get(openWirePorts().indexOf(openWirePort)).kill();
    }

    /** Freezes the broker, so that its checkpoints and collections happen in its own turn and not in another's. */
    public void pause() throws IOException, InterruptedException {
        signal("STOP");
    }

    public void resume() throws IOException, InterruptedException {
        signal("CONT");
    }

    /** Whether enough processes are left to serve. */
    public boolean isAlive() {
        return 2 * living().size() > nodes.size();
    }

    /** One that no earlier run has touched. Its first part is the workload's name without any size, for policies. */
    public String newDestination(String workload) {
        return broker.addressOf(workload.replace('@', '.') + "." + ++destinations);
    }

    public boolean speaksOpenWire() {
        return broker.speaksOpenWire();
    }

    public boolean servesMqtt() {
        return setup.servesMqtt();
    }

    /** Whether it is a cluster of Waybill's, whose nodes say which of them leads. */
    public boolean isCluster() {
        return nodes.size() > 1 && broker instanceof WaybillProduct;
    }

    /** Those of its first node. */
    public NodePorts ports() {
        return nodes.get(0).ports;
    }

    public List<Integer> openWirePorts() {
        return nodes.stream().map(node -> node.ports.openWire()).toList();
    }

    /** The OpenWire ports of the nodes that answer 200 at a probe such as {@code /readyz}. */
    public List<Integer> portsOfNodesWith(String probe) {
        return living().stream()
                .filter(node -> answers(node.ports, probe))
                .map(node -> node.ports.openWire())
                .toList();
    }

    /** That of its first node. */
    public Path dataFolder() {
        return nodes.get(0).folder.resolve("data");
    }

    /** Those of its first node, if it serves TLS. */
    public SelfSignedKeys keys() {
        return new SelfSignedKeys(nodes.get(0).folder);
    }

    /** Notes the settings in force. Call it once the broker is up, since some are read from its log. */
    public void recordSettings() throws IOException {
        settings = broker.describe(setup, nodes.get(0).folder, nodes.get(0).log);
    }

    public Optional<String> settings() {
        return Optional.ofNullable(settings);
    }

    /** User and system time of all threads of all its processes. */
    public Duration cpuTime() {
        return nodes.stream().map(NodeProcess::cpuTime).reduce(Duration.ZERO, Duration::plus);
    }

    public long threadCount() throws IOException {
        return total("Threads:");
    }

    /** Resident memory that no file backs: heap, direct buffers, stacks and the JVM's own. */
    public long anonymousMemoryKb() throws IOException {
        return total("RssAnon:");
    }

    @Override
    public void close() throws IOException, InterruptedException {
        resume();
        for (NodeProcess node : nodes) {
            node.stop();
        }
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }

    private List<NodeProcess> living() {
        return nodes.stream().filter(NodeProcess::isAlive).toList();
    }

    private static boolean answers(NodePorts node, String probe) {
        try (InputStream answer =
                URI.create("http://127.0.0.1:" + node.http() + probe).toURL().openStream()) {
            return answer.readAllBytes().length > 0;
        } catch (IOException notSo) {
            return false;
        }
    }

    private void signal(String name) throws IOException, InterruptedException {
        String pids = living().stream().map(node -> " " + node.pid()).collect(Collectors.joining());
        if (!pids.isEmpty()) {
            ExternalCommand.run("sh", "-c", "kill -" + name + pids);
        }
    }

    private long total(String statusField) throws IOException {
        long total = 0;
        for (NodeProcess node : nodes) {
            total += node.status(statusField);
        }
        return total;
    }
}
