package io.waybill.server.rights;

import static io.waybill.server.classic.MonitoredFixture.PATIENCE;
import static io.waybill.server.classic.MonitoredFixture.destination;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.waybill.server.classic.MonitoredFixture;
import jakarta.jms.DeliveryMode;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Moves, redrives and group actions, by a clerk who administers the shop's queues and is no operator. */
class MovingMessagesTest {

    private static MonitoredFixture broker;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        broker = new MonitoredFixture(folder, """
    security:
      users:
        - {name: boss, password: boss, groups: admins}
        - {name: clerk, password: clerk, groups: staff}
      rights:
        - {queue: '>', read: admins, write: admins, admin: admins}
        - {queue: shop.>, read: staff, write: staff, admin: staff}
        - {queue: fixed.>, write: staff}
    composites: [{queue: shop.copied, to: [vault.copies]}]
    destinations:
      - {queue: '>', dead-letter: {prefix: shop.dead.}}
      - {queue: shop.forwarded, forward: [vault.next]}
      - {queue: shop.away, home: elsewhere}
      - {queue: shop.mediated, mediation: scrub}
      - {queue: '*.many', dead-letter: {queue: shop.dead.many, non-persistent: true}}
    """);
    }

    @AfterAll
    static void stop() throws Exception {
        broker.close();
    }

    @ParameterizedTest
    @CsvSource({"shop.paused, 409", "shop.copied, 403", "shop.forwarded, 403", "shop.away, 403", "shop.mediated, 403"})
    void onlyAnOperatorMovesMessagesPastWhatASendWouldMeet(String target, int status) throws Exception {
        String source = "queues/" + target + ".source";
        broker.expect(204, "boss", "PUT", "queues/shop.paused");
        broker.expect(204, "boss", "POST", "queues/shop.paused/pause?side=send");
        broker.expect(201, "clerk", "POST", source + "/messages");

        broker.expect(status, "clerk", "POST", source + "/move?to=" + target);

        assertThat(broker.expect(200, "boss", "POST", source + "/move?to=" + target)
                        .get("moved")
                        .asInt())
                .isOne();
    }

    @Test
    void onlyAnOperatorRedrivesIntoAPausedQueue() throws Exception {
        deadLetter("shop.resting");
        broker.expect(204, "boss", "POST", "queues/shop.resting/pause?side=send");

        broker.expect(409, "clerk", "POST", "queues/shop.dead.shop.resting/redrive");

        assertThat(broker.expect(200, "boss", "POST", "queues/shop.dead.shop.resting/redrive")
                        .get("moved")
                        .asInt())
                .isOne();
    }

    @Test
    void aRedriveMakesADeletedQueueAgainOnlyWithTheAdminRight() throws Exception {
        deadLetter("fixed.gone");
        broker.expect(204, "boss", "DELETE", "queues/fixed.gone");

        broker.expect(403, "clerk", "POST", "queues/shop.dead.fixed.gone/redrive");

        broker.expect(404, "boss", "GET", "queues/fixed.gone");
        broker.expect(200, "boss", "POST", "queues/shop.dead.fixed.gone/redrive");
        assertThat(depth("fixed.gone")).isOne();
    }

    @Test
    void aRedriveChecksTheLastOfMoreThanAHundredThousandDeadLetters() throws Exception {
        Session boss = broker.connect("boss", null).createSession();
        MessageProducer expiring = boss.createProducer(destination("shop.many"));
        expiring.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
        expiring.setTimeToLive(1);
        for (int i = 0; i < 100_000; i++) {
            expiring.send(boss.createMessage());
        }
        await().atMost(PATIENCE)
                .ignoreExceptionsInstanceOf(AssertionError.class)
                .until(() -> depth("shop.dead.many") == 100_000);
        deadLetter("vault.many");

        broker.expect(403, "clerk", "POST", "queues/shop.dead.many/redrive");

        assertThat(depth("shop.dead.many")).isEqualTo(100_001);
    }

    @ParameterizedTest
    @ValueSource(strings = {"skip", "dead-letter"})
    void aRepeatedActionOnANamedHeadTakesNoOtherMessage(String action) throws Exception {
        String queue = "shop." + action;
        List<String> ids = List.of(post(queue), post(queue));

        for (String id : ids) {
            String path = "queues/" + queue + "/groups/g/" + action + "?id=" + id;
            broker.expect(204, "clerk", "POST", path);
            broker.expect(409, "clerk", "POST", path);
            assertThat(depth(queue)).isEqualTo(1 - ids.indexOf(id));
        }
    }

    private static String post(String queue) throws Exception {
        return broker.expect(201, "boss", "POST", "queues/" + queue + "/messages", "JMSXGroupID", "g")
                .get("id")
                .asText();
    }

    private static void deadLetter(String queue) throws Exception {
        post(queue);
        broker.expect(204, "boss", "POST", "queues/" + queue + "/groups/g/dead-letter");
    }

    private static int depth(String queue) throws Exception {
        return broker.expect(200, "boss", "GET", "queues/" + queue).get("depth").asInt();
    }
}
