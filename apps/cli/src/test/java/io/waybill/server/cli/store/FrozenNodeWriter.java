package io.waybill.server.cli.store;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.codec.mqtt.MqttMessageType;
import io.waybill.core.record.Change;
import io.waybill.store.rescue.NewStore;
import io.waybill.support.EndToEnd;
import io.waybill.support.broker.BrokerApi;
import io.waybill.support.broker.BrokerFixture;
import io.waybill.support.network.ReservedPort;
import io.waybill.support.process.FileTrees;
import io.waybill.support.process.Prerequisites;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/**
 * Wrote the folders {@code format-2-node} and {@code format-2-replay}, through the real process, since only that knows
 * the rows of its tables and the files of a cluster. Like those of {@link FrozenFolderWriter}, <b>they are never written
 * again</b> once a release has their format. It writes only where there is no folder, and only when it is named:
 *
 * <pre>
 * mvn verify -Dquick -pl apps/cli -am -Dit.test=FrozenNodeWriter -Dtest=None -Dsurefire.failIfNoSpecifiedTests=false
 * </pre>
 */
class FrozenNodeWriter extends EndToEnd {

    static final String KEEPING = "destinations: [{queue: kept, keep: {age: 1h}}]";

    /** Takes the homes of {@code shared}, and the node's port. The member's address is stored, and leads nowhere. */
    private static final String NODE = """
            name: site
            listeners: ['auto://127.0.0.1:0']
            flows: [{path: flows.yaml, user: ann}]
            security: {users: [{name: ann, password: ann-secret}], anonymous: {groups: admins}}
            virtual-topics: [{topic: news, selector-aware: true, remember-selectors: true}]
            destinations:
              - {queue: parking, ordering: strict, retry: {attempts: 1, then: park}, keep: {age: 1h}}
              - {queue: shared, home: %s}
            cluster:
              node: a
              members: {a: 'node-a.invalid:7800'}
              listen: 127.0.0.1:%d
              secret: the secret of the frozen node
              election-timeout: 1500ms
            """;

    private static final String FLOWS = """
            - route:
                id: join
                from:
                  uri: waybill:queue:parts
                  steps:
                    - idempotentConsumer:
                        simple: ${body}
                        steps:
                          - aggregate:
                              correlationExpression: {constant: all}
                              completionSize: 3
                              steps: [to: "waybill:queue:wholes"]
            - route:
                id: resting
                from:
                  uri: waybill:queue:resting
                  steps: [to: "waybill:queue:wholes"]
            """;

    /** Starts the only node of a cluster, and waits until it leads. */
    static BrokerFixture startNode(BrokerFixture node, ReservedPort port, String homes, String more)
            throws IOException {
        node.config(NODE.formatted(homes, port.number()) + more)
                .file("flows.yaml", FLOWS)
                .file(
                        "hosts",
                        "127.0.0.1 localhost " + InetAddress.getLocalHost().getHostName())
                .javaOptions("-Djdk.net.hosts.file=hosts")
                .start();
        await("the node to lead")
                .until(() -> node.api().request("GET", "/readyz").statusCode() == 200);
        return node;
    }

    @Test
    void writeTheNode() throws Exception {
        NewStore.requireVacant(TestFolders.FORMAT_2_NODE);
        BrokerFixture far = closeAfterTest(new BrokerFixture())
                .config("name: far\ndestinations: [{queue: shared, home: [site, far]}]")
                .start();
        BrokerFixture node = inTheFuture();
        FrozenFolderWriter.main(new String[] {node.data().toString()});
        String bridge = "network: [{name: to-far, duplex: true, uri: 'static:(tcp://127.0.0.1:%d)'}]";
        startNode(node, closeAfterTest(new ReservedPort()), "[site, far]", bridge.formatted(far.openWirePort()));
        BrokerApi api = node.api();

        await("the bridge")
                .until(() -> api.get("/bridges").findValuesAsText("state").contains("up"));
        client().connect()
                .consume("Consumer.desk.news", "JMSPriority > 5")
                .client()
                .close();
        parkAndMend();
        sender("parts").send("a", "b");
        await("the flow").until(() -> api.get("/queues/parts").path("depth").asInt() == 0);
        api.act("/flows/resting/stop");
        api.as("ann", "a guess").post("/session").expect(401);
        leaveAnMqttSession();

        node.stop();
        FrozenFolderWriter.index(node.data());
        keep(TestFolders.FORMAT_2_NODE);
    }

    /** Any prefix of a log is what a crash could have left. */
    @Test
    void writeAnInterruptedReplay() throws Exception {
        NewStore.requireVacant(TestFolders.FORMAT_2_REPLAY);
        BrokerFixture broker = inTheFuture().config(KEEPING).start();
        sender("kept").send("a", "b", "c");
        consume("kept").expect("a", "b", "c");
        await("the acknowledgements")
                .until(() -> broker.api().get("/queues/kept").path("depth").asInt() == 0);
        broker.api().act("/queues/kept/replay?since=2020-01-01T00:00:00Z&to=again");
        broker.kill();

        FileTrees.delete(broker.data().resolve("trace"));
        Files.deleteIfExists(broker.data().resolve("checkpoint"));
        keep(TestFolders.FORMAT_2_REPLAY);
        endWith(
                TestFolders.FORMAT_2_REPLAY,
                TestFolders.frames(TestFolders.FORMAT_2_REPLAY).stream()
                        .filter(frame ->
                                frame.record() != null && frame.record().change() instanceof Change.Redriven)
                        .findFirst()
                        .orElseThrow());
    }

    /** So that no row and no part of the trace has aged out when a test reads it. */
    private BrokerFixture inTheFuture() throws IOException {
        return ownBroker()
                .under(
                        "env",
                        "LD_PRELOAD=" + Prerequisites.libfaketime(),
                        "FAKETIME=@2100-01-01 00:00:00",
                        "FAKETIME_ONLY_CMDS=java",
                        "FAKETIME_DONT_FAKE_MONOTONIC=1",
                        "FAKETIME_FORCE_MONOTONIC_FIX=0");
    }

    /** Of one group, the first message is mended and consumed, and the second stays parked. */
    private void parkAndMend() throws Exception {
        BrokerApi api = broker().api();
        sender("parking").sendInGroup("Volvo", "V07", "C30");
        endLease("reject?cause=misspelled");
        api.call(
                        "POST",
                        "/queues/parking/groups/Volvo/retry",
                        BodyPublishers.ofString("{\"text\": \"V70\"}"),
                        "Content-Type",
                        "application/json")
                .expect(204);
        endLease("ack");
        endLease("reject?cause=sold+out");
    }

    private void endLease(String how) throws Exception {
        BrokerApi api = broker().api();
        api.act("/leases/"
                + api.act("/queues/parking/receive?waitMs=30000").path("lease").asText() + "/" + how);
    }

    private void leaveAnMqttSession() throws Exception {
        try (MqttDevice device = new MqttDevice(broker().openWirePort())) {
            device.subscribe("$share/fans/commands");
            device.publish(7, "hall/door", "open");
            device.next(MqttMessageType.PUBREC);
            device.subscribe("hall/#");
            assertThat(device.receive()).isEqualTo("open");
        }
    }

    /** Without its locks and spare files, and without the zeros that a segment is prepared with. */
    private void keep(Path frozen) throws IOException {
        Path data = broker().data();
        for (String name : TestFolders.contents(data).keySet()) {
            if (name.endsWith(".tmp") || name.endsWith(".lock")) {
                Files.delete(data.resolve(name));
            }
        }
        TestFolders.copy(data, frozen);
        Map<String, TestFolders.Frame> lastOfEach = TestFolders.frames(frozen).stream()
                .filter(frame -> frame.file().endsWith(".log"))
                .collect(Collectors.toMap(TestFolders.Frame::file, frame -> frame, (earlier, later) -> later));
        for (TestFolders.Frame last : lastOfEach.values()) {
            endWith(frozen, last);
        }
    }

    private static void endWith(Path folder, TestFolders.Frame last) throws IOException {
        try (RandomAccessFile file =
                new RandomAccessFile(folder.resolve(last.file()).toFile(), "rw")) {
            file.setLength(last.offset() + (long) last.size());
        }
    }
}
