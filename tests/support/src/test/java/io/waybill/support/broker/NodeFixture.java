package io.waybill.support.broker;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.support.network.ReservedPort;
import io.waybill.support.process.FileTrees;
import io.waybill.support.process.Program;
import java.io.IOException;
import java.net.ConnectException;
import java.net.http.HttpResponse;

/** One node of a {@link ClusterFixture}: a process with its own folder and ports. */
public final class NodeFixture {
    private static final String JAVA_OPTIONS = "-Xmx384m";

    private final String name;
    private final String host;
    private final ReservedPort openWirePort = new ReservedPort();
    private final ReservedPort peerPort = new ReservedPort();
    private final BrokerFixture broker = new BrokerFixture();
    private volatile boolean running;
    private volatile boolean frozen;
    private BrokerApi api = broker.api();

    NodeFixture(String name, String host) throws IOException {
        this.name = name;
        this.host = host;
        broker.javaOptions(JAVA_OPTIONS).openWirePort(openWirePort.number());
    }

    public String name() {
        return name;
    }

    public BrokerFixture broker() {
        return broker;
    }

    /** Where the other nodes reach it. */
    public String address() {
        return host + ":" + peerPort();
    }

    public String url() throws IOException {
        return broker.url();
    }

    /** The test's calls carry this header from now on. */
    public void authorizedBy(String header) {
        api = api.with("Authorization", header);
    }

    /** Whether it is started, and neither killed nor frozen. */
    public boolean isAnswering() {
        return running && !frozen;
    }

    public void start() throws IOException {
        broker.start();
        running = true;
    }

    /** Sends SIGKILL. */
    public void kill() {
        running = false;
        broker.kill();
    }

    /** Sends SIGTERM. */
    public void stop() {
        running = false;
        broker.stop();
    }

    public void freeze() throws IOException, InterruptedException {
        frozen = true;
        signal("STOP");
    }

    /** Waits for it to end by itself, and returns its exit status. */
    public int awaitExit() {
        running = false;
        return broker.awaitExit();
    }

    /** Kills it, and deletes its data folder. */
    public void wipe() throws IOException {
        kill();
        FileTrees.delete(broker.data());
    }

    public boolean isReady() throws IOException, InterruptedException {
        return call("GET", "/readyz").statusCode() == 200;
    }

    /** Whether a load balancer would send clients here. */
    public boolean isServing() throws IOException, InterruptedException {
        return call("GET", "/servez").statusCode() == 200;
    }

    /** The route starts below {@code /api/v1}, and must succeed. */
    public JsonNode get(String route) throws IOException, InterruptedException {
        return succeed("GET", route);
    }

    public JsonNode succeed(String method, String route, String... headers) throws IOException, InterruptedException {
        HttpResponse<String> response = call(method, "/api/v1" + route, headers);
        assertThat(response.statusCode())
                .as("%s %s on %s: %s", method, route, name, response.body())
                .isBetween(200, 299);
        return BrokerApi.json(response.body());
    }

    /** Follows no redirect. */
    public HttpResponse<String> call(String method, String path, String... headers)
            throws IOException, InterruptedException {
        try {
            return api.request(method, path, headers);
        } catch (ConnectException e) {
            String lastWords = broker.log().lines().reduce("", (earlier, later) -> later);
            throw new IOException("Node " + name + " is gone. Its log ends: " + lastWords, e);
        }
    }

    /** What this node says of another, or a missing node. */
    public JsonNode viewOf(NodeFixture other) throws IOException, InterruptedException {
        return get("/cluster")
                .path("members")
                .valueStream()
                .filter(member -> member.path("node").asText().equals(other.name))
                .findFirst()
                .orElse(BrokerApi.JSON.missingNode());
    }

    public void awaitLog(String words) {
        broker.awaitLog(words);
    }

    @Override
    public String toString() {
        return name;
    }

    /** Undoes a freeze, a stop or a kill. */
    void revive() throws IOException, InterruptedException {
        if (frozen) {
            signal("CONT");
            frozen = false;
        } else if (!running) {
            start();
        }
    }

    String host() {
        return host;
    }

    void resolveBy(String hostsFile) throws IOException {
        broker.file("hosts", hostsFile).javaOptions(JAVA_OPTIONS + " -Djdk.net.hosts.file=hosts");
    }

    int peerPort() {
        return peerPort.number();
    }

    void close() throws Exception {
        try (openWirePort;
                peerPort) {
            broker.close();
        }
    }

    private void signal(String signal) throws IOException {
        Program.of("sh", "-c", "kill -" + signal + " " + broker.pid()).output();
    }
}
