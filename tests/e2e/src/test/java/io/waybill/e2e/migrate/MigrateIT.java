package io.waybill.e2e.migrate;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.Certificates;
import io.waybill.support.broker.InJvmClassic;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.client.XaClient;
import io.waybill.support.process.ChildProcess;
import io.waybill.support.process.Program;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.Topic;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.activemq.RedeliveryPolicy;
import org.apache.activemq.ScheduledMessage;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.policy.IndividualDeadLetterStrategy;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.broker.scheduler.Job;
import org.apache.activemq.broker.scheduler.JobScheduler;
import org.apache.activemq.broker.util.RedeliveryPlugin;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.security.SimpleAuthenticationPlugin;
import org.apache.activemq.util.ByteSequence;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code waybill migrate} brings over from a real Classic, and what it says of the rest. */
@WaybillOnly("It moves messages into Waybill")
class MigrateIT extends EndToEnd {

    @TempDir
    Path folder;

    private InJvmClassic classic;

    @Test
    void queuesAndDeadLettersArriveAsTheyWereAndADryRunTakesNothing() throws Exception {
        startClassic(MigrateIT::withDeadLetterQueueEach);
        String deadLetters = "DLQ." + queue;
        String copy = "Consumer.a.VirtualTopic." + queue;
        String otherCopy = "Consumer.b.VirtualTopic." + queue;
        poison(queue);
        sendEveryKind(
                classic.client().options("jms.useCompression=true").connect().sender(queue));
        classic.client().consume(copy).disconnect();
        classic.client().consume(otherCopy).disconnect();
        classic.client().connect().sender("topic://VirtualTopic." + queue).send("one id on two queues");
        await("the dead letter").until(() -> classic.depth(deadLetters) == 1);
        List<String> queues = List.of(queue, deadLetters, copy, otherCopy);
        List<List<List<Object>>> before = new ArrayList<>();
        for (String each : queues) {
            before.add(browse(classic.client().connect(), each));
        }

        assertThat(report(migrate("--dry-run").exitsWith(0)))
                .contains("queue://" + queue + " - 5 -", "queue://" + deadLetters + " - 1 -", "Would move 8 messages.");
        assertThat(browse(classic.client().connect(), queue)).isEqualTo(before.get(0));

        ChildProcess run = migrate().exitsWith(0);
        assertThat(report(run)).contains("Moved 8 messages.");
        assertThat(run.err()).startsWith("Moved 1 message, now from queue " + copy);
        for (int i = 0; i < queues.size(); i++) {
            assertThat(browse(client().connect(), queues.get(i))).isEqualTo(before.get(i));
            assertThat(classic.depth(queues.get(i))).isZero();
        }
        assertThat(broker().api()
                        .get("/messages?id=" + before.get(2).get(0).get(1))
                        .path("messages")
                        .findValuesAsText("destination"))
                .containsOnly("queue://" + copy, "queue://" + otherCopy);
    }

    @Test
    void aNamedSubscriptionGetsItsOwnMessagesAloneAndWhatStaysIsSaid() throws Exception {
        startClassic(service -> service.setSchedulerSupport(true));
        String red = "colour = 'red'";
        for (String name : List.of("red", "all", "unnamed")) {
            subscribe(classic.client().clientId(queue).connect(), name, name.equals("red") ? red : null)
                    .disconnect();
        }
        TextSender publisher = classic.client().connect().sender(topic);
        publisher.send(coloured(publisher, "red")).send(coloured(publisher, "blue"));
        TextSender sender = classic.client().connect().sender(queue);
        Message later = sender.text("later");
        later.setLongProperty(ScheduledMessage.AMQ_SCHEDULED_DELAY, 3_600_000);
        sender.send(later).send("held");
        classic.restart();
        classic.client().consume(queue).awaitPrefetched(1);
        TextReceiver bystander = consume(topic);

        ChildProcess run = migrate("--subscription", queue + ":red", "--subscription", queue + ":all")
                .exitsWith(1);

        assertThat(report(run))
                .contains("queue://" + queue + " - 0 it has the consumer ID:")
                .contains(queue + ":red 1 -", queue + ":all 2 -")
                .contains(queue + ":unnamed 0 it was not named")
                .contains("Scheduled messages that stay on Classic: 1.");
        assertThat(classic.depth(queue)).isOne();
        bystander.expectNothing();
        TextSender next = sender(topic);
        next.send(coloured(next, "green")).send(coloured(next, "red"));
        JmsClient owner = client().clientId(queue).connect();
        subscribe(owner, "red", red).expect("red", "red");
        subscribe(owner, "all", null).expect("red", "blue", "green", "red");
        JmsClient oldOwner = classic.client().clientId(queue).connect();
        subscribe(oldOwner, "all", null).expectNothing();
        subscribe(oldOwner, "unnamed", null).expect("red", "blue");
    }

    @Test
    void aMovedDeadLetterCanBeRedriven() throws Exception {
        startClassic(MigrateIT::withDeadLetterQueueEach);
        poison(queue);
        await("the dead letter").until(() -> classic.depth("DLQ." + queue) == 1);
        migrate().exitsWith(0);

        String answer = broker().api().act("/queues/DLQ." + queue + "/redrive").toString();

        assertThat(answer).contains(":1");
        consume(queue).expect("poison");
    }

    @ParameterizedTest
    @ValueSource(strings = {"subscription", "queue", "prepared", "retry", "short-lived job"})
    void whateverStaysOnClassicMakesTheStatusOne(String what) throws Exception {
        startClassic(MigrateIT::withRetriesInAnHour);
        TextSender sender = classic.client().connect().sender(queue);
        switch (what) {
            case "subscription" ->
                subscribe(classic.client().clientId(queue).connect(), "s", null).disconnect();
            case "queue" -> classic.client().connect().sender(queue + ".other").send("m");
            case "prepared" -> {
                XaClient xa = classic.client().connectXa();
                xa.prepared(() -> xa.client().sender(queue).send("in doubt"));
            }
            case "retry" -> poison(queue);
            default -> {
                // Classic starts its time to live anew when it is due, but leaves it out of a listing.
                Message job = scheduled(sender, "m", 3_600_000);
                sender.jms().send(job, DeliveryMode.PERSISTENT, 4, 1);
            }
        }

        migrate("--queue", queue).exitsWith(1);
    }

    @Test
    void scheduledMessagesAndRetriesMoveWithTheirDueTimes() throws Exception {
        startClassic(MigrateIT::withRetriesInAnHour);
        TextSender sender = classic.client().connect().sender(queue);
        sender.send(scheduled(sender, "tomorrow", 86_400_000));
        Message endless = scheduled(sender, "every night", 7_200_000);
        endless.setStringProperty(ScheduledMessage.AMQ_SCHEDULED_CRON, "0 3 * * *");
        sender.send(endless);
        poison(queue);
        JobScheduler scheduler = classic.service().getJobSchedulerStore().getJobScheduler("JMS");
        await("the retry").until(() -> scheduler.getAllJobs().size() == 3);
        List<Job> jobs = scheduler.getAllJobs();
        long firstDueMs = scheduler.getNextScheduleTime();

        assertThat(report(migrate("--scheduled", "--dry-run").exitsWith(0))).contains("Would move 3 messages.");
        assertThat(report(migrate("--scheduled").exitsWith(0))).contains("Moved 3 messages.");

        assertThat(scheduler.getAllJobs()).isEmpty();
        assertThat(where(jobs.get(0).getJobId()))
                .contains("goes to queue://" + queue, "at " + Instant.ofEpochMilli(firstDueMs));
        assertThat(where(jobs.get(1).getJobId())).contains("Is scheduled");
        assertThat(where(jobs.get(2).getJobId())).contains("Is scheduled");

        Message counted = scheduled(sender, "three times", 7_200_000);
        counted.setLongProperty(ScheduledMessage.AMQ_SCHEDULED_PERIOD, 86_400_000);
        counted.setIntProperty(ScheduledMessage.AMQ_SCHEDULED_REPEAT, 2);
        sender.send(counted).send(scheduled(sender, "about to be due", 55_000));
        assertThat(report(migrate("--scheduled").exitsWith(1))).contains("Scheduled messages that stay on Classic: 2.");
    }

    @Test
    void aSubscriptionThatWaybillHasWithAnotherSelectorIsLeftAloneOnBoth() throws Exception {
        startClassic(service -> {});
        subscribe(classic.client().clientId(queue).connect(), "s", null).disconnect();
        classic.client().connect().sender(topic).send("old");
        subscribe(client().clientId(queue).connect(), "s", "colour is null").disconnect();
        sender(topic).send("new");

        assertThat(report(migrate("--all-subscriptions", "--json").exitsWith(1)))
                .contains("\"subscription\":\"" + queue + ":s\",\"messages\":0", "\"left\":\"Waybill at ");

        subscribe(classic.client().clientId(queue).connect(), "s", null).expect("old");
        subscribe(client().clientId(queue).connect(), "s", "colour is null").expect("new");
    }

    @Test
    void bothSidesTakeALoginAndAClassicWithoutAdvisoriesNeedsItsQueuesNamed() throws Exception {
        Certificates ca = new Certificates(folder);
        ownBroker().config(ca.issue("CN=broker").yaml() + """
                listeners: ["tcp://127.0.0.1:0", "ssl://127.0.0.1:0"]
                security:
                  users: [{name: ops, password: pw, groups: [ops]}, {name: app, password: pw}]
                  relay: [ops]
                """).start();
        startClassic(service -> {
            service.setAdvisorySupport(false);
            service.setPopulateJMSXUserID(true);
            var users = new SimpleAuthenticationPlugin();
            users.setUserPasswords(Map.of("mover", "s3cret"));
            users.setUserGroups(Map.of("mover", Set.of()));
            service.setPlugins(new BrokerPlugin[] {users});
        });
        classic.client().user("mover", "s3cret").connect().sender(queue).send(numbered("m", 3));

        assertThat(asMover("wr0ng", "ops").exitsWith(1).err())
                .contains("Classic at tcp://127.0.0.1:", "refused", "mover")
                .doesNotContain("wr0ng")
                .hasLineCount(1);
        assertThat(asMover("s3cret", "ops").exitsWith(1).err()).contains("name each queue with --queue");
        assertThat(asMover("s3cret", "app", "--queue", queue).exitsWith(1).err())
                .contains("app is not authorized to relay");
        String overTls = "ssl://127.0.0.1:" + broker().port("ssl");
        asMover(
                        "s3cret",
                        "ops",
                        "--queue",
                        queue,
                        "--to",
                        overTls,
                        "--ca",
                        ca.caPem().toString())
                .exitsWith(0);
        Message last = client().user("app", "pw").consume(queue).expect(numbered("m", 3));
        assertThat(last.getStringProperty("JMSXUserID")).isEqualTo("mover");
    }

    @Test
    void anOperatorWhoIsInNoRelayGroupMigratesUnderItsOwnNameAndIsTold() throws Exception {
        ownBroker()
                .config("security: {users: [{name: ops, password: pw, groups: admins}]}")
                .start();
        startClassic(service -> service.setPopulateJMSXUserID(true));
        classic.client().user("ceo", "any").connect().sender(queue).send("order");

        assertThat(report(asMover("any", "ops", "--queue", queue).exitsWith(0)))
                .contains("Moved messages get ops as their JMSXUserID");
        Message moved = client().user("ops", "pw").consume(queue).expect("order");
        assertThat(moved.getStringProperty("JMSXUserID")).isEqualTo("ops");
    }

    @Test
    void aTargetThatIsNotWaybillIsRefused() throws Exception {
        startClassic(service -> {});
        classic.client().connect().sender(queue).send("stays");

        assertThat(migrate("--to", "tcp://127.0.0.1:" + classic.port())
                        .exitsWith(1)
                        .err())
                .contains("is not Waybill");
        assertThat(classic.depth(queue)).isOne();
    }

    private void startClassic(Consumer<BrokerService> settings) throws Exception {
        classic = closeAfterTest(new InJvmClassic(queue, folder, settings));
    }

    private static void withDeadLetterQueueEach(BrokerService service) {
        IndividualDeadLetterStrategy strategy = new IndividualDeadLetterStrategy();
        strategy.setQueuePrefix("DLQ.");
        PolicyEntry entry = new PolicyEntry();
        entry.setDeadLetterStrategy(strategy);
        PolicyMap policies = new PolicyMap();
        policies.setDefaultEntry(entry);
        service.setDestinationPolicy(policies);
    }

    private static void withRetriesInAnHour(BrokerService service) {
        RedeliveryPolicy hourly = new RedeliveryPolicy();
        hourly.setInitialRedeliveryDelay(3_600_000);
        hourly.setRedeliveryDelay(3_600_000);
        RedeliveryPlugin plugin = new RedeliveryPlugin();
        plugin.getRedeliveryPolicyMap().setDefaultEntry(hourly);
        service.setSchedulerSupport(true);
        service.setPlugins(new BrokerPlugin[] {plugin});
    }

    private static Message scheduled(TextSender sender, String text, long delayMs) throws JMSException {
        Message message = sender.text(text);
        message.setLongProperty(ScheduledMessage.AMQ_SCHEDULED_DELAY, delayMs);
        return message;
    }

    private String where(String id) throws Exception {
        return broker().api().get("/messages?id=" + id).toString();
    }

    private ChildProcess migrate(String... words) throws Exception {
        return closeAfterTest(migration(words).start());
    }

    private ChildProcess asMover(String password, String onWaybill, String... words) throws Exception {
        return closeAfterTest(migration("--from-user", "mover", "--user", onWaybill)
                .with(words)
                .env(Map.of("WAYBILL_FROM_PASSWORD", password, "WAYBILL_PASSWORD", "pw"))
                .start());
    }

    private Program migration(String... words) throws Exception {
        return broker().waybill("migrate", "--from", "tcp://127.0.0.1:" + classic.port())
                .with(words);
    }

    /** Its output, with the table's columns one space apart. */
    private static String report(ChildProcess run) throws Exception {
        return run.out().replaceAll(" +", " ");
    }

    private void poison(String name) throws JMSException {
        classic.client().connect().sender(name).send("poison");
        TextReceiver failing =
                classic.client().transacted().maximumRedeliveries(0).consume(name);
        failing.next();
        failing.rollback();
        failing.disconnect();
    }

    private static void sendEveryKind(TextSender sender) throws JMSException {
        Message text = sender.grouped("Volvo", "V70 åäö");
        text.setIntProperty("JMSXGroupSeq", 7);
        text.setJMSCorrelationID("order-1");
        text.setJMSType("car");
        text.setJMSReplyTo(new ActiveMQQueue("replies"));
        text.setDoubleProperty("price", 1.5);
        sender.jms().send(text, DeliveryMode.PERSISTENT, 8, 3_600_000);
        BytesMessage bytes = sender.client().session().createBytesMessage();
        bytes.writeBytes(new byte[300_000]);
        MapMessage map = sender.client().session().createMapMessage();
        map.setLong("n", 42);
        sender.send(bytes).send(map).send(sender.client().session().createObjectMessage(new ArrayList<>(List.of(1))));
        sender.persistent(false).send("not persistent");
        sender.client().roundTrip();
    }

    private static Message coloured(TextSender sender, String colour) throws JMSException {
        Message message = sender.text(colour);
        message.setStringProperty("colour", colour);
        return message;
    }

    private TextReceiver subscribe(JmsClient owner, String name, String selector) throws JMSException {
        Topic to = (Topic) owner.destination(topic);
        return new TextReceiver(owner, owner.session().createDurableSubscriber(to, name, selector, false));
    }

    /** All that an application can see of each message. */
    private static List<List<Object>> browse(JmsClient client, String name) throws Exception {
        List<List<Object>> seen = new ArrayList<>();
        for (Object each : Collections.list((Enumeration<?>)
                client.session().createBrowser(new ActiveMQQueue(name)).getEnumeration())) {
            ActiveMQMessage message = (ActiveMQMessage) each;
            ByteSequence body = message.getContent();
            seen.add(Arrays.asList(
                    message.getClass(),
                    message.getJMSMessageID(),
                    message.getJMSDestination(),
                    message.getOriginalDestination(),
                    message.getJMSTimestamp(),
                    message.getJMSExpiration(),
                    message.getJMSPriority(),
                    message.getJMSDeliveryMode(),
                    message.getJMSRedelivered(),
                    message.getJMSCorrelationID(),
                    message.getJMSReplyTo(),
                    message.getJMSType(),
                    message.getGroupID(),
                    message.getGroupSequence(),
                    message.getProperties().toString(),
                    message.isCompressed(),
                    ByteBuffer.wrap(body.data, body.offset, body.length)));
        }
        client.close();
        return seen;
    }
}
