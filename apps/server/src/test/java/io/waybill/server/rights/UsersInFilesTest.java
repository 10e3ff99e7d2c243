package io.waybill.server.rights;

import static io.waybill.server.classic.MonitoredFixture.PATIENCE;
import static io.waybill.server.classic.MonitoredFixture.as;
import static io.waybill.server.classic.MonitoredFixture.destination;
import static io.waybill.server.classic.MonitoredFixture.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.waybill.server.classic.MonitoredFixture;
import jakarta.jms.Session;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.management.MBeanServerConnection;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import org.apache.activemq.ActiveMQConnection;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A broker with users in files, and no rights. */
class UsersInFilesTest {

    private static final String USERS = "boss=boss\nclerk=clerk\n";
    private static final String GROUPS = "admins=boss\nstaff=clerk\n";

    @TempDir
    Path folder;

    private MonitoredFixture broker;

    @BeforeEach
    void start() throws Exception {
        Files.writeString(folder.resolve("users.properties"), USERS);
        Files.writeString(folder.resolve("groups.properties"), GROUPS);
        broker = new MonitoredFixture(folder, """
    listeners: ['tcp://127.0.0.1:0', 'stomp://127.0.0.1:0']
    jmx: {listen: '127.0.0.1:0'}
    security: {users-file: users.properties, groups-file: groups.properties}
    """);
    }

    @AfterEach
    void stop() throws Exception {
        broker.close();
    }

    @Test
    void everyUserMayUseEveryDestinationAndOnlyAdminsAreOperators() throws Exception {
        broker.connect("boss", "of-the-boss");
        broker.expect(201, "clerk", "POST", "queues/any/messages");
        broker.expect(204, "clerk", "DELETE", "queues/any");

        broker.expect(403, "clerk", "POST", "backup");
        for (String path : List.of("transactions", "bridges", "network", "flows/any")) {
            broker.expect(403, "clerk", "GET", path);
        }
        broker.expect(403, "clerk", "POST", "cluster/leader");
        assertThat(broker.expect(200, "clerk", "GET", "connections").toString()).doesNotContain("boss");
        assertThatThrownBy(() -> jmx("clerk")).isInstanceOf(SecurityException.class);
        assertThatThrownBy(() -> broker.connect("clerk", "waybill-migrate"))
                .hasMessageContaining("not authorized to relay");
        assertThat(broker.call("POST", "/api/v1/backup", null, as("boss")).statusCode())
                .isEqualTo(200);
    }

    @ParameterizedTest
    @CsvSource({"users, boss=boss", "users, clerk=other", "groups, admins=boss", "groups, 'staff=clerk\nmore=clerk'"})
    void aConsoleSessionEndsWhenItsUserChanges(String file, String content) throws Exception {
        String cookie = broker.call("POST", "/api/v1/session", null, as("clerk"))
                .headers()
                .firstValue("Set-Cookie")
                .orElseThrow()
                .split(";", -1)[0];
        assertThat(broker.call("PUT", "/api/v1/queues/kept", null, "Cookie", cookie)
                        .statusCode())
                .isEqualTo(204);

        Files.writeString(folder.resolve(file + ".properties"), content);

        assertThat(broker.call("DELETE", "/api/v1/queues/kept", null, "Cookie", cookie)
                        .statusCode())
                .isEqualTo(401);
    }

    @Test
    void aPasswordEndsEvenIfTheFileThatReplacesItsOwnIsOlder() throws Exception {
        broker.expect(200, "clerk", "GET", "queues");

        Files.setLastModifiedTime(
                Files.writeString(folder.resolve("users.properties"), "boss=boss"), FileTime.fromMillis(1000));

        broker.expect(401, "clerk", "GET", "queues");
    }

    @Test
    void allThatADeletedUserHasOpenEndsAndOthersGoOn() throws Exception {
        Files.writeString(folder.resolve("groups.properties"), "admins=boss,clerk");
        Session boss = broker.connect("boss", null).createSession();
        send(boss, "leased", "one");
        broker.expect(200, "clerk", "POST", "queues/leased/receive?waitMs=20000&leaseMs=3600000");
        broker.get("/api/message/news?clientId=kept&readTimeout=0", as("clerk"));
        ActiveMQConnection jms = (ActiveMQConnection) broker.connect("clerk", null);
        Stream<String> events = HttpClient.newHttpClient()
                .send(broker.request("GET", "/api/v1/events", null, as("clerk")), BodyHandlers.ofLines())
                .body();
        CompletableFuture<Long> feed = CompletableFuture.supplyAsync(events::count);
        MBeanServerConnection beans = jmx("clerk").getMBeanServerConnection();
        try (StompClient stomp = new StompClient(broker, "clerk", "stomp")) {

            Files.writeString(folder.resolve("users.properties"), "boss=boss");

            await().atMost(PATIENCE).until(() -> jms.isTransportFailed() && feed.isDone());
            assertThat(stomp.read()).doesNotStartWith("MESSAGE");
        }
        assertThatThrownBy(beans::getMBeanCount).hasMessageContaining("no longer valid");
        assertThat(broker.expect(200, "boss", "GET", "connections").findValuesAsText("user"))
                .containsOnly("boss");
        assertThat(boss.createConsumer(destination("leased")).receive(PATIENCE.toMillis()))
                .isNotNull();
        Files.writeString(folder.resolve("users.properties"), USERS);
        assertThat(broker.get("/api/message/news?clientId=kept&readTimeout=0", as("clerk"))
                        .statusCode())
                .isEqualTo(204);
    }

    @Test
    void anOrdinaryUsersBridgeForwardsWithoutAnOperatorsViewUntilThatUserIsDeleted() throws Exception {
        try (MonitoredFixture branch = new MonitoredFixture(folder, """
     name: branch
     security: {users: [{name: boss, password: boss, groups: admins}]}
     network: [{uri: 'static:(%s)', user: clerk, password: clerk}]
     """.formatted(broker.address("tcp")))) {
            send(branch.connect("boss", null).createSession(), "orders", "crosses");
            Session here = broker.connect("boss", null).createSession();
            assertThat(here.createConsumer(destination("orders")).receive(PATIENCE.toMillis()))
                    .isNotNull();
            assertThat(branch.expect(200, "boss", "GET", "network")
                            .at("/brokers/1/state")
                            .asText())
                    .isEqualTo("declined");

            Files.writeString(folder.resolve("users.properties"), "boss=boss");

            await().atMost(PATIENCE)
                    .until(() -> branch.expect(200, "boss", "GET", "bridges")
                            .at("/0/state")
                            .asText()
                            .equals("down"));
        }
    }

    @SuppressWarnings("BanJNDI") // It is how JMX clients connect, and the server is this test's own.
    private JMXConnector jmx(String user) throws IOException {
        return JMXConnectorFactory.connect(
                new JMXServiceURL(
                        "service:jmx:rmi:///jndi/rmi://" + broker.address("jmx").getAuthority() + "/jmxrmi"),
                Map.of(
                        JMXConnector.CREDENTIALS,
                        new String[] {user, user},
                        "jmx.remote.x.client.connection.check.period",
                        "0"));
    }
}
