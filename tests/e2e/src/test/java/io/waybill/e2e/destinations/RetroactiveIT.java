package io.waybill.e2e.destinations;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.padded;
import static io.waybill.support.client.Messages.text;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.ClassBroker;
import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.WithEveryClient;
import io.waybill.support.client.ClientBuilder;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A topic's history, for consumers that ask for it. */
@WaybillOnly("Configured in waybill.yaml; Classic's history does not survive a restart")
class RetroactiveIT extends EndToEnd {

    private static final Duration AGE = Duration.ofSeconds(1);
    private static final String CONFIG = """
            destinations:
              - {topic: count.>, retain: {count: 3}}
              - {topic: bytes.>, retain: {bytes: 35kb}}
              - {topic: short.>, retain: {age: 1s}}
              - {topic: long.>, retain: {age: 1h}}
              - {topic: last.>, retain: last}
              - {topic: large.>, retain: {count: 1000000}}
            """;

    @RegisterExtension
    static final ClassBroker BROKER = new ClassBroker(broker -> broker.config(CONFIG));

    @WithEveryClient
    void theLatestMessagesComeFirstAndLiveOnesFollow(ClientVersion version) throws Exception {
        TextSender sender = sender(topic("count")).send(numbered("m", 5));

        TextReceiver late = client().version(version).consume(retroactive(topic("count")));
        sender.send("live");

        late.expect("m3", "m4", "m5", "live");
    }

    @Test
    void historyIsOnlyForThoseWhoAskAndIsNotUsedUp() throws Exception {
        TextSender sender = sender(topic("count")).send("old");
        consume(retroactive(topic("count"))).expect("old");

        TextReceiver plain = consume(topic("count"));
        TextReceiver second = consume(retroactive(topic("count")));
        sender.send("live");

        plain.expect("live");
        second.expect("old", "live");
    }

    @Test
    void aTopicWithoutRetentionHasNoHistory() throws Exception {
        TextSender sender = sender(topic).send("old");

        TextReceiver late = consume(retroactive(topic));
        sender.send("live");

        late.expect("live");
    }

    @Test
    void retentionByBytesKeepsWhatFits() throws Exception {
        TextSender sender = sender(topic("bytes"));
        for (String label : numbered("m", 6)) {
            sender.send(padded(label, 10_000));
        }

        consume(retroactive(topic("bytes"))).expect("m4", "m5", "m6");
    }

    @Test
    void retentionByAgeForgetsOnlyWhatIsTooOld() throws Exception {
        sender(topic("long")).send("old");
        TextSender sender = sender(topic("short")).send("old");
        long sentMs = System.currentTimeMillis();
        await("the age to pass").until(() -> System.currentTimeMillis() > sentMs + AGE.toMillis());

        TextReceiver late = consume(retroactive(topic("short")));
        sender.send("live");

        late.expect("live");
        consume(retroactive(topic("long"))).expect("old");
    }

    @Test
    void retentionOfTheLastMessageKeepsOneWhetherOrNotItIsPersistent() throws Exception {
        TextSender sender =
                sender(topic("last")).send("first").persistent(false).send("last");
        sender.client().roundTrip();

        consume(retroactive(topic("last"))).expect("last");
    }

    @Test
    void aSelectorAppliesToHistory() throws Exception {
        sender(topic("count")).sendInGroup("A", "A1").sendInGroup("B", "B1").sendInGroup("A", "A2");

        client().connect()
                .consume(retroactive(topic("count")), "JMSXGroupID = 'A'")
                .expect("A1", "A2");
    }

    @Test
    void aDurableSubscriptionGetsHistoryOnlyWhenItIsNew() throws Exception {
        TextSender sender = sender(topic("count")).send("old");
        ClientBuilder subscriber = client().clientId(queue).options("jms.useRetroactiveConsumer=true");
        TextReceiver first = subscriber.connect().subscribeDurably(topic("count"), "prices");
        first.expect("old");
        first.disconnect();

        sender.send("while away");

        subscriber.connect().subscribeDurably(topic("count"), "prices").expect("while away");
    }

    @Test
    void persistentHistorySurvivesAKillAndStaysWithinItsBound() throws Exception {
        ownBroker().config(CONFIG).start();
        sender(topic("count")).send(numbered("m", 4));
        sender(topic("long"))
                .persistent(false)
                .send("volatile")
                .persistent(true)
                .send("persistent");

        broker().killAndRestart();
        sender(topic("count")).send("m5");

        consume(retroactive(topic("count"))).expect("m3", "m4", "m5");
        consume(retroactive(topic("long"))).expect("persistent");
    }

    @Test
    void aHistoryOfTwoHeapsIsReplayedInOrderAfterAKill() throws Exception {
        ownBroker()
                .config(CONFIG)
                .javaOptions("-Xmx48m -XX:+ExitOnOutOfMemoryError")
                .start();
        List<String> labels = numbered("m", 50_000);
        TextSender sender = client().options("jms.useAsyncSend=true").connect().sender(topic("large"));
        for (String label : labels) {
            sender.send(padded(label, 2_000));
        }
        sender.client().roundTrip();

        broker().killAndRestart();

        TextReceiver late =
                client().ackMode(Session.DUPS_OK_ACKNOWLEDGE).prefetch(1_000).consume(retroactive(topic("large")));
        for (String label : labels) {
            assertThat(text(late.next())).isEqualTo(label);
        }
    }

    private String topic(String retention) {
        return "topic://" + retention + "." + queue;
    }

    private static String retroactive(String topic) {
        return topic + "?consumer.retroactive=true";
    }
}
