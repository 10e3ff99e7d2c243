package io.waybill.e2e.migrate;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.InJvmClassic;
import io.waybill.support.client.ClientBuilder;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.process.ChildProcess;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerPluginSupport;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.command.TransactionId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each kill comes at the worst moment: Waybill has committed a batch, Classic has not, and the next is half sent. The
 * {@code large-migration} profile raises the count to 100,000, and adds kills at moments that nothing controls.
 */
@WaybillOnly("It moves messages into Waybill")
class KilledMigrationIT extends EndToEnd {

    private static final int MESSAGES = Integer.getInteger("migration.messages", 4_000);
    private static final int BLIND_KILLS = Integer.getInteger("migration.blindKills", 0);
    private static final int SENDS_PER_COMMIT = 500;

    @TempDir
    Path folder;

    private final String plain = queue + ".a";
    private final String prioritized = queue + ".b";
    private volatile Callable<Boolean> holdsCommit = () -> false;
    private volatile CompletableFuture<Void> held;
    private InJvmClassic classic;

    @Test
    @Timeout(600)
    void killedAndRunAgainItLosesAndDuplicatesNothing() throws Exception {
        ownBroker().start();
        classic = closeAfterTest(new InJvmClassic(queue, folder, this::configure));
        closeAfterTest(this::failHeldCommit);
        classic.client().clientId(queue).connect().subscribeDurably(topic, "s").disconnect();
        // One id goes to both queues. Priorities then scatter each producer's sequences.
        List<String> ids = fill(plain + "," + prioritized, MESSAGES * 3 / 8);
        List<String> published = fill(topic, MESSAGES / 4);

        runUpToCommit(() -> classic.depth(plain) < ids.size()).close();
        failHeldCommit();
        classic.restart();

        killBlindly();

        ChildProcess orphan = runUpToCommit(() -> classic.depth(prioritized) < ids.size());
        broker().killAndRestart();
        failHeldCommit();
        assertThat(orphan.exitsWith(1).err()).contains("it is safe to run this again");

        runUpToCommit(() -> classic.depth(prioritized) == 0).close();
        failHeldCommit();

        start().exitsWith(0);
        assertThat(classic.depth(plain) + classic.depth(prioritized)).isZero();
        expectExactly(reader().consume(plain), ids);
        expectExactly(
                reader().consume(prioritized),
                Stream.concat(every(ids, 1), every(ids, 0)).toList());
        expectExactly(reader().clientId(queue).connect().subscribeDurably(topic, "s"), published);
        classic.client().clientId(queue).connect().subscribeDurably(topic, "s").expectNothing();
    }

    /** The stock client filters duplicates only under {@code failover:}, so this one hides none. */
    private ClientBuilder reader() {
        return client();
    }

    private ChildProcess start() throws Exception {
        return waybill("migrate", "--from", "tcp://127.0.0.1:" + classic.port(), "--all-subscriptions");
    }

    /** Returns while Classic holds back the first commit of which the condition is true. */
    private ChildProcess runUpToCommit(Callable<Boolean> condition) throws Exception {
        holdsCommit = condition;
        ChildProcess run = start();
        await("a commit on Classic").atMost(Duration.ofMinutes(2)).until(() -> held != null || !run.isAlive());
        assertThat(run.isAlive()).as(run.printed()).isTrue();
        return run;
    }

    private void failHeldCommit() {
        holdsCommit = () -> false;
        if (held != null) {
            held.completeExceptionally(new IOException("this commit never reaches the store"));
            held = null;
        }
    }

    private void killBlindly() throws Exception {
        for (int kill = 0; kill < BLIND_KILLS; kill++) {
            long depth = classic.depth(plain);
            try (ChildProcess run = start()) {
                await("some progress").until(() -> classic.depth(plain) < depth || !run.isAlive());
            }
        }
    }

    private void configure(BrokerService service) {
        PolicyEntry byPriority = new PolicyEntry();
        byPriority.setQueue(prioritized);
        byPriority.setPrioritizedMessages(true);
        PolicyMap policies = new PolicyMap();
        policies.setPolicyEntries(List.of(byPriority));
        service.setDestinationPolicy(policies);
        service.setPlugins(new BrokerPlugin[] {
            new BrokerPluginSupport() {
                @Override
                public void commitTransaction(ConnectionContext context, TransactionId id, boolean onePhase)
                        throws Exception {
                    if (holdsCommit.call()) {
                        CompletableFuture<Void> gate = new CompletableFuture<>();
                        held = gate;
                        gate.get();
                    }
                    super.commitTransaction(context, id, onePhase);
                }
            }
        });
    }

    /** Every third message has a producer of its own, and every second a high priority. Returns their ids. */
    private List<String> fill(String destination, int count) throws JMSException {
        List<String> ids = new ArrayList<>();
        try (JmsClient client = classic.client()
                .transacted()
                .options("jms.watchTopicAdvisories=false")
                .connect()) {
            TextSender steady = client.sender(destination);
            for (int i = 0; i < count; i++) {
                TextSender sender = i % 3 == 0 ? client.sender(destination) : steady;
                Message message = sender.grouped("group " + i % 10, "message " + i);
                sender.jms().send(message, DeliveryMode.PERSISTENT, i % 2 == 1 ? 9 : 4, 0);
                ids.add(message.getJMSMessageID());
                if (i % 3 == 0) {
                    sender.jms().close();
                }
                if (ids.size() % SENDS_PER_COMMIT == 0 || ids.size() == count) {
                    sender.commit();
                }
            }
        }
        return ids;
    }

    private static Stream<String> every(List<String> ids, int parity) {
        return IntStream.range(0, ids.size()).filter(i -> i % 2 == parity).mapToObj(ids::get);
    }

    private static void expectExactly(TextReceiver receiver, List<String> ids) throws JMSException {
        for (int i = 0; i < ids.size(); i++) {
            assertThat(receiver.next().getJMSMessageID()).as("message %d", i).isEqualTo(ids.get(i));
        }
        receiver.expectNothing();
    }
}
