package io.waybill.e2e.groups;

import static io.waybill.support.client.Messages.firstForConsumer;
import static io.waybill.support.client.Messages.group;
import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.text;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.Messages;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Moving groups to consumers that join later. */
@WaybillOnly("On Classic a new consumer gets no share of existing groups")
class RebalanceIT extends EndToEnd {

    private static final int GROUPS = 100;

    private record Receipt(int consumer, Message message) {}

    @BeforeEach
    void startBroker() throws IOException {
        ownBroker()
                .config("destinations: [{queue: RebalanceIT.>, rebalance: true}]")
                .start();
    }

    @Test
    void aGroupMovesOnlyOnceNothingOfItIsUnacknowledgedAndTheOthersKeepFlowing() throws Exception {
        TextReceiver first = client().clientAck().consume(queue);
        TextSender sender = sender(queue);
        sendRound(sender, 4, 1);
        first.next(4);
        TextReceiver second = consume(queue);
        second.expectNothing();

        sendRound(sender, 4, 2);
        List<Message> stayed = first.next(2);
        second.expectNothing();
        stayed.get(1).acknowledge();

        assertThat(second.next(2))
                .allMatch(Messages::firstForConsumer)
                .map(Messages::group)
                .doesNotContain(group(stayed.get(0)), group(stayed.get(1)));
    }

    @Test
    void busyGroupsSpreadEvenlyOverNewConsumersAndStayInOrder() throws Exception {
        Map<String, List<Receipt>> byGroup = new ConcurrentHashMap<>();
        TextSender sender = client().options("jms.useAsyncSend=true").connect().sender(queue);
        AtomicInteger rounds = new AtomicInteger();
        listen(0, byGroup);
        sendRound(sender, GROUPS, rounds.incrementAndGet());
        await("the first consumer to own every group").until(() -> byGroup.size() == GROUPS);

        for (int consumer = 1; consumer < 4; consumer++) {
            listen(consumer, byGroup);
            sendRound(sender, GROUPS, rounds.incrementAndGet());
        }
        await("each consumer to own about a quarter").until(() -> {
            sendRound(sender, GROUPS, rounds.incrementAndGet());
            return IntStream.range(0, 4).allMatch(consumer -> owned(consumer, byGroup) >= 22);
        });

        await("the rest").until(() -> byGroup.values().stream().allMatch(each -> each.size() >= rounds.get()));
        for (List<Receipt> receipts : byGroup.values()) {
            assertThat(receipts).map(receipt -> text(receipt.message())).isEqualTo(numbered("m", rounds.get()));
            for (int i = 1; i < receipts.size(); i++) {
                if (receipts.get(i).consumer() != receipts.get(i - 1).consumer()) {
                    assertThat(firstForConsumer(receipts.get(i).message())).isTrue();
                }
            }
        }
    }

    private void listen(int consumer, Map<String, List<Receipt>> byGroup) throws JMSException {
        consume(queue)
                .jms()
                .setMessageListener(
                        message -> byGroup.computeIfAbsent(group(message), unused -> new CopyOnWriteArrayList<>())
                                .add(new Receipt(consumer, message)));
    }

    private static long owned(int consumer, Map<String, List<Receipt>> byGroup) {
        return byGroup.values().stream()
                .filter(receipts -> receipts.get(receipts.size() - 1).consumer() == consumer)
                .count();
    }

    private static void sendRound(TextSender sender, int groups, int round) throws JMSException {
        for (String group : numbered("g", groups)) {
            sender.sendInGroup(group, "m" + round);
        }
        sender.client().roundTrip();
    }
}
