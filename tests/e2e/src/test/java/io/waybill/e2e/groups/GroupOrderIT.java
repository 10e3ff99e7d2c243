package io.waybill.e2e.groups;

import static io.waybill.support.client.Messages.group;
import static io.waybill.support.client.Messages.numbered;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.ClientBuilder;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.Messages;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.network.LinkProxy;
import io.waybill.support.waiting.Background;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A group stays in order whatever happens to its consumers. */
class GroupOrderIT extends EndToEnd {

    private static final List<String> TEXTS = numbered("A", 10);

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 1000})
    @WaybillOnly("Classic puts messages that return twice behind those that returned once")
    void throughARollingRestartOfConsumers(int prefetch) throws Exception {
        ClientBuilder worker = client().transacted().prefetch(prefetch);
        TextReceiver owner = client().transacted().consume(queue);
        sender(queue).sendInGroup("A", TEXTS);
        owner.awaitPrefetched(TEXTS.size());

        for (int done = 0; done < TEXTS.size(); done += 2) {
            owner.expect(TEXTS.subList(done, done + 2));
            owner.commit();
            TextReceiver replacement = worker.consume(queue);
            owner.disconnect();
            owner = replacement;
        }

        owner.expectNothing();
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 1000})
    @WaybillOnly("Classic puts messages that return twice behind those that returned once")
    void throughTwoOwnersCrashingInARow(int prefetch) throws Exception {
        LinkProxy firstLink = link();
        LinkProxy secondLink = link();
        TextReceiver first = client().via(firstLink).transacted().consume(queue);
        sender(queue).sendInGroup("A", TEXTS);
        first.expect("A1", "A2");
        TextReceiver second =
                client().via(secondLink).transacted().prefetch(prefetch).consume(queue);

        firstLink.cut();
        second.expect("A1");
        TextReceiver third = consume(queue);
        secondLink.cut();

        third.expect(TEXTS);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @WaybillOnly("Classic delivers the persistent ones first")
    void acrossPersistentAndNonPersistentMessages(boolean consumerIsWaiting) throws Exception {
        List<String> texts = numbered("A", 200);
        TextReceiver waiting = consumerIsWaiting ? consume(queue) : null;
        TextSender sender = client().options("jms.useAsyncSend=true").connect().sender(queue);

        for (int i = 0; i < texts.size(); i++) {
            sender.persistent(i % 2 == 0).sendInGroup("A", texts.get(i));
        }
        sender.client().roundTrip();

        (consumerIsWaiting ? waiting : consume(queue)).expect(texts);
    }

    @Test
    void withConsumersThatOpenPullOnceAndClose() throws Exception {
        List<String> groups = numbered("g", 20);
        List<String> texts = numbered("m", 100);
        TextSender sender = client().transacted().connect().sender(queue);
        for (String text : texts) {
            for (String group : groups) {
                sender.sendInGroup(group, text);
            }
        }
        sender.commit();
        Queue<Message> received = new ConcurrentLinkedQueue<>();
        List<Background> workers = new ArrayList<>();

        for (int i = 0; i < 5; i++) {
            JmsClient client = client().clientAck().prefetch(0).connect();
            workers.add(Background.run(() -> {
                while (received.size() < groups.size() * texts.size()) {
                    pullOnce(client, received);
                }
            }));
        }
        for (Background worker : workers) {
            worker.join();
        }

        for (String group : groups) {
            assertThat(received.stream().filter(message -> group(message).equals(group)))
                    .map(Messages::text)
                    .isEqualTo(texts);
        }
    }

    private void pullOnce(JmsClient client, Queue<Message> received) throws JMSException {
        TextReceiver puller = client.consume(queue);
        Message message = puller.jms().receive(50);
        if (message != null) {
            received.add(message);
            message.acknowledge();
        }
        puller.jms().close();
    }
}
