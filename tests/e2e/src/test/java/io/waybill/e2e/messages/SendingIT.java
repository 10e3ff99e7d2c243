package io.waybill.e2e.messages;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.padded;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WithEveryClient;
import io.waybill.support.client.ClientBuilder;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.waiting.Background;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.activemq.ActiveMQMessageProducer;
import org.apache.activemq.AsyncCallback;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The ways to send without waiting for each confirmation. */
class SendingIT extends EndToEnd {

    @WithEveryClient
    void asynchronousSendsArriveInOrder(ClientVersion version) throws Exception {
        JmsClient client =
                client().version(version).options("jms.useAsyncSend=true").connect();

        client.sender(queue).send(numbered("m", 300));

        consume(queue).expect(numbered("m", 300));
    }

    @Test
    void everySendWithACallbackIsConfirmedOnce() throws Exception {
        TextSender sender = sender(queue);
        List<String> outcomes = new CopyOnWriteArrayList<>();

        for (String text : numbered("m", 200)) {
            ((ActiveMQMessageProducer) sender.jms()).send(sender.text(text), new AsyncCallback() {
                @Override
                public void onSuccess() {
                    outcomes.add(text);
                }

                @Override
                public void onException(JMSException failure) {
                    outcomes.add(failure.toString());
                }
            });
        }

        await("all confirmations").until(() -> outcomes.size() >= 200);
        assertThat(outcomes).containsExactlyInAnyOrderElementsOf(numbered("m", 200));
        consume(queue).expect(numbered("m", 200));
    }

    /**
     * A broker that gave back a little less than each message took would stop this producer before the end. 5.8.0 is
     * left out: with a window this small it sometimes hangs against Classic too.
     */
    @ParameterizedTest
    @EnumSource(names = {"V6_3_3", "V5_15_12"})
    void aProducerWindowIsGivenBackInFull(ClientVersion version) throws Exception {
        TextSender sender = windowed().version(version).connect().sender(queue);

        Background sending = Background.run(() -> {
            for (String label : numbered("m", 200)) {
                Message message = sender.text(padded(label, 2000));
                message.setStringProperty("note", padded("", 500));
                sender.send(message);
            }
        });

        consume(queue).expect(numbered("m", 200));
        sending.join();
    }

    @Test
    void aProducerWindowIsGivenBackForMessagesThatNobodyWants() throws Exception {
        TextSender sender = windowed().connect().sender(topic).persistent(false);

        Background.run(() -> sender.send(numbered("unheard", 100))).join();

        sender.client().roundTrip();
        TextReceiver subscriber = consume(topic);
        sender.send("heard");
        subscriber.expect("heard");
    }

    @Test
    void aProducerWindowIsGivenBackInsideATransaction() throws Exception {
        TextSender sender = windowed().transacted().connect().sender(queue);

        Background.run(() -> sender.send(numbered("m", 100)).commit()).join();

        consume(queue).expect(numbered("m", 100));
    }

    @Test
    void anAnonymousProducerSendsToSeveralDestinations() throws Exception {
        TextReceiver subscriber = consume(topic);
        JmsClient client = client().connect();
        MessageProducer anonymous = client.session().createProducer(null);

        for (String text : numbered("m", 3)) {
            anonymous.send(client.destination(queue), client.session().createTextMessage(text));
            anonymous.send(client.destination(topic), client.session().createTextMessage(text));
        }

        consume(queue).expect(numbered("m", 3));
        subscriber.expect(numbered("m", 3));
    }

    private ClientBuilder windowed() {
        return client().options("jms.useAsyncSend=true", "jms.producerWindowSize=8192");
    }
}
