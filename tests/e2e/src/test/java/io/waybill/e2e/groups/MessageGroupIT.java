package io.waybill.e2e.groups;

import static io.waybill.support.client.Messages.firstForConsumer;
import static io.waybill.support.client.Messages.group;
import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.WithEveryClient;
import io.waybill.support.client.ClientBuilder;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.Messages;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which consumer owns a group, and when that changes. */
class MessageGroupIT extends EndToEnd {

    private static final int CLOSE = -1;

    @WithEveryClient
    void twoConsumersShareTwoGroupsThroughAStopAStartAndAClose(ClientVersion version) throws Exception {
        ClientBuilder worker = client().version(version).transacted();
        TextReceiver first = worker.consume(queue);
        TextReceiver second = worker.consume(queue);
        TextSender sender = client().version(version).connect().sender(queue);

        sender.sendInGroup("1", "1a")
                .sendInGroup("2", "2a")
                .sendInGroup("1", "1b")
                .sendInGroup("2", "2b");
        process(first, "1a", "1b");
        process(second, "2a", "2b");

        second.disconnect();
        sender.sendInGroup("2", "2c");
        process(first, "2c");

        second = worker.consume(queue);
        sender.sendInGroup("1", "1c").sendInGroup("2", "2d");
        process(first, "1c", "2d");

        Message closing = sender.grouped("2", "2e");
        closing.setStringProperty("JMSXGroupSeq", "-1");
        sender.send(closing);
        process(first, "2e");

        sender.sendInGroup("2", "2f").sendInGroup("1", "1d").sendInGroup("2", "2g");
        process(second, "2f", "2g");
        process(first, "1d");
    }

    @Test
    void aMessageIsFlaggedWhenItsGroupGainsAnOwner() throws Exception {
        TextReceiver first = consume(queue);
        TextSender sender = sender(queue).sendInGroup("A", "A1", "A2");
        assertThat(first.next(2)).map(Messages::firstForConsumer).containsExactly(true, false);

        first.disconnect();
        TextReceiver second = consume(queue);
        sender.sendInGroup("A", "A3").sendInGroup("A", CLOSE, "A4");
        assertThat(second.next(2)).map(Messages::firstForConsumer).containsExactly(true, false);

        sender.sendInGroup("A", "A5").send("no group");
        assertThat(second.next(2)).map(Messages::firstForConsumer).containsExactly(true, false);
    }

    @Test
    void aNewOwnerStartsWithWhatTheOldOneLeftUnsettled() throws Exception {
        TextReceiver owner = client().clientAck().consume(queue);
        sender(queue).sendInGroup("A", "A1", "A2", "A3");
        owner.expect("A1").acknowledge();
        owner.expect("A2");
        TextReceiver heir = consume(queue);
        heir.expectNothing();

        owner.disconnect();

        assertThat(firstForConsumer(heir.expect("A2"))).isTrue();
        heir.expect("A3");
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 1000})
    void oneTransactionCanTakeFiftyMessagesOfAGroup(int prefetch) throws Exception {
        TextReceiver owner = client().transacted().prefetch(prefetch).consume(queue);
        sender(queue).sendInGroup("A", numbered("A", 50));

        process(owner, numbered("A", 50).toArray(String[]::new));
        owner.disconnect();

        consume(queue).expectNothing();
    }

    @Test
    void sequenceNumbersNeverReorderAGroup() throws Exception {
        sender(queue).sendInGroup("A", 5, "five").sendInGroup("A", 3, "three").sendInGroup("A", 4, "four");

        consume(queue).expect("five", "three", "four");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @WaybillOnly("Classic gives the next message to another consumer while the earlier ones are uncommitted")
    void aClosedOrRestartedGroupMovesOnlyWhenItsOwnerHasFinished(boolean closed) throws Exception {
        TextReceiver owner = client().transacted().consume(queue);
        TextReceiver other = client().transacted().consume(queue);
        sendTwoMessagesAndAFreshStart(closed);

        owner.expect("A1", "A2");
        other.expectNothing();
        owner.expectNothing();
        owner.rollback();
        owner.expect("A1", "A2");
        other.expectNothing();
        owner.commit();

        assertThat(firstForConsumer(other.expect("fresh"))).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theOnlyConsumerIsNotKeptWaitingByAClosedOrRestartedGroup(boolean closed) throws Exception {
        TextReceiver only = client().transacted().consume(queue);

        sendTwoMessagesAndAFreshStart(closed);

        assertThat(firstForConsumer(only.expect("A1", "A2", "fresh"))).isTrue();
    }

    @Test
    @WaybillOnly("Classic leaves the group pinned")
    void aGroupOpenedAndClosedByOneMessageIsClosed() throws Exception {
        TextReceiver first = client().transacted().consume(queue);
        TextReceiver second = client().transacted().consume(queue);
        TextSender sender = sender(queue).sendInGroup("A", CLOSE, "whole group");
        process(first, "whole group");

        sender.sendInGroup("A", "new group");

        assertThat(firstForConsumer(second.expect("new group"))).isTrue();
    }

    @Test
    @WaybillOnly("Classic remembers the owners of 1,024 groups")
    void thousandsOfGroupsEachKeepOneOwner() throws Exception {
        // Not a multiple of the consumers, or taking turns would give each group the same owner by chance.
        List<String> groups = numbered("g", 5001);
        Map<String, Set<Integer>> holders = new ConcurrentHashMap<>();
        AtomicInteger received = new AtomicInteger();
        for (int i = 0; i < 10; i++) {
            int consumer = i;
            client().clientAck().consume(queue).jms().setMessageListener(message -> {
                holders.computeIfAbsent(group(message), group -> ConcurrentHashMap.newKeySet())
                        .add(consumer);
                received.incrementAndGet();
            });
        }
        TextSender sender = client().transacted().connect().sender(queue);

        for (String round : numbered("round", 3)) {
            for (String group : groups) {
                sender.sendInGroup(group, round);
            }
            sender.commit();
        }

        await("every message").until(received::get, count -> count == 3 * groups.size());
        assertThat(holders.values().stream()
                        .filter(consumers -> consumers.size() > 1)
                        .count())
                .as("groups held by two consumers")
                .isZero();
        assertThat(holders.values().stream().distinct()).as("owners").hasSize(10);
    }

    @Test
    @WaybillOnly("Classic looks only 200 messages ahead")
    void aStuckGroupDoesNotBlockTheOthers() throws Exception {
        TextReceiver stuck = client().prefetch(10).consume(queue);
        TextSender sender = client().transacted().connect().sender(queue);
        for (int batch = 0; batch < 30; batch++) {
            sender.sendInGroup("A", numbered("A", 1000)).commit();
        }
        stuck.awaitPrefetched(10);
        TextReceiver idle = consume(queue);

        sender.sendInGroup("B", "B1").commit();

        idle.expect("B1");
    }

    private void sendTwoMessagesAndAFreshStart(boolean closed) throws JMSException {
        TextSender sender = sender(queue).sendInGroup("A", 1, "A1");
        if (closed) {
            sender.sendInGroup("A", CLOSE, "A2").sendInGroup("A", "fresh");
        } else {
            sender.sendInGroup("A", 2, "A2").sendInGroup("A", 1, "fresh");
        }
    }

    private static void process(TextReceiver receiver, String... texts) throws JMSException {
        receiver.expect(texts);
        receiver.commit();
    }
}
