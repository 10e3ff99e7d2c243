package io.waybill.server.classic;

import static io.waybill.server.classic.MonitoredFixture.PATIENCE;
import static io.waybill.server.classic.MonitoredFixture.as;
import static io.waybill.server.classic.MonitoredFixture.destination;
import static io.waybill.server.classic.MonitoredFixture.send;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A branch dials a hub as the user courier, whom both brokers know. */
class BridgeRightsTest {
    private static final String USERS = """
            security:
              users:
                - {name: courier, password: courier, groups: bridges}
                - {name: boss, password: boss, groups: admins}
            """;

    @ParameterizedTest
    @CsvSource({"'', courier", "'  relay: bridges', boss"})
    void aBridgeHasItsUsersRightsAndKeepsUserIdsOnlyIfItIsNamed(String relay, String seen, @TempDir Path folder)
            throws Exception {
        try (MonitoredFixture hub = new MonitoredFixture(folder, "name: hub\n" + USERS + relay);
                MonitoredFixture branch =
                        new MonitoredFixture(folder, "name: branch\n" + USERS + """
                          rights:
                            - {queue: '>', read: admins, write: admins, admin: admins}
                            - {queue: open.>, read: bridges, write: bridges, admin: bridges}
                        network:
                          - {uri: 'static:(%s)', user: courier, password: courier, duplex: true}
                        """.formatted(hub.address("tcp")))) {
            Session onHub = hub.connect("boss", null).createSession();
            Session onBranch = branch.connect("boss", null).createSession();
            onHub.createConsumer(destination("closed.up"));
            onBranch.createConsumer(destination("closed.down"));
            send(onBranch, "closed.up", "stays");
            send(onHub, "closed.down", "stays");
            send(onBranch, "open.up", "goes");
            send(onHub, "open.down", "goes");

            assertThat(senderOfNext(onHub, "open.up")).isEqualTo(seen);
            assertThat(senderOfNext(onBranch, "open.down")).isEqualTo("boss");
            assertThat(arrivals(hub, "closed.up")).isZero();
            assertThat(arrivals(branch, "closed.down")).isZero();
        }
    }

    private static String senderOfNext(Session session, String queue) throws JMSException {
        return session.createConsumer(destination(queue))
                .receive(PATIENCE.toMillis())
                .getStringProperty("JMSXUserID");
    }

    private static int arrivals(MonitoredFixture broker, String queue) throws Exception {
        return MonitoredFixture.json(broker.get("/api/v1/queues/" + queue, as("boss")))
                .required("ledger")
                .required("arrived")
                .intValue();
    }
}
