package io.waybill.e2e.consumers;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WithEveryClient;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.Messages;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Looking at a queue without taking from it. */
class BrowserIT extends EndToEnd {

    @WithEveryClient
    void aBrowserShowsTheQueueInOrderAndTakesNothing(ClientVersion version) throws Exception {
        sender(queue).sendInGroup("A", "A1").sendInGroup("B", "B1").sendInGroup("A", "A2");

        assertThat(browse(client().version(version).connect(), null)).containsExactly("A1", "B1", "A2");

        assertThat(consume(queue).next(3)).noneMatch(Messages::redelivered);
    }

    @Test
    void browsingAnEmptyQueueEnds() throws Exception {
        assertThat(browse(client().connect(), null)).isEmpty();
    }

    @Test
    void aBrowserShowsWhatAConsumerHoldsButNotWhatIsSettled() throws Exception {
        sender(queue).send("settled", "held", "waiting");
        TextReceiver holder = client().clientAck().prefetch(0).consume(queue);
        holder.expect("settled").acknowledge();
        holder.expect("held");

        assertThat(browse(holder.client().newSession(Session.AUTO_ACKNOWLEDGE), null))
                .containsExactly("held", "waiting");
    }

    @ParameterizedTest
    @ValueSource(
            ints = {
                Session.AUTO_ACKNOWLEDGE,
                Session.CLIENT_ACKNOWLEDGE,
                Session.DUPS_OK_ACKNOWLEDGE,
                Session.SESSION_TRANSACTED
            })
    void aBrowserGetsPastItsPrefetchInEveryAckMode(int ackMode) throws Exception {
        List<String> texts = numbered("m", 50);
        TextSender sender = client().transacted().connect().sender(queue).send(texts);
        sender.commit();

        assertThat(browse(client().ackMode(ackMode).prefetch(4).connect(), null))
                .isEqualTo(texts);

        consume(queue).expect(texts);
    }

    @Test
    void aBrowserWithoutPrefetchPullsEachMessage() throws Exception {
        sender(queue).send("a", "b");

        assertThat(browse(client().prefetch(0).connect(), null)).containsExactly("a", "b");
    }

    @Test
    void aBrowserShowsOnlyWhatItsSelectorMatches() throws Exception {
        sender(queue).sendInGroup("A", "A1").sendInGroup("B", "B1").sendInGroup("A", "A2");

        assertThat(browse(client().connect(), "JMSXGroupID = 'A'")).containsExactly("A1", "A2");
    }

    @Test
    void aBrowserThatIsClosedHalfWayLeavesTheQueueAsItWas() throws Exception {
        List<String> texts = numbered("m", 10);
        sender(queue).send(texts);
        JmsClient client = client().prefetch(2).connect();
        try (QueueBrowser browser = client.session().createBrowser((Queue) client.destination(queue))) {
            assertThat(text((Message) browser.getEnumeration().nextElement())).isEqualTo("m1");
        }

        assertThat(browse(client, null)).isEqualTo(texts);
    }

    private List<String> browse(JmsClient client, String selector) throws JMSException {
        List<String> texts = new ArrayList<>();
        try (QueueBrowser browser = client.session().createBrowser((Queue) client.destination(queue), selector)) {
            for (Enumeration<?> messages = browser.getEnumeration(); messages.hasMoreElements(); ) {
                texts.add(text((Message) messages.nextElement()));
            }
        }
        return texts;
    }
}
