package io.waybill.e2e.consumers;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.Messages;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.waiting.Timeouts;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The 5.8 client sorts its buffer by priority, and then acknowledges a range. */
@WaybillOnly("Classic settles the range in the order of dispatch")
class MixedPrioritiesIT extends EndToEnd {

    private static final int MESSAGES = 60;
    private static final int BATCH = 7;

    @ParameterizedTest
    @CsvSource({"2, true", "10, true", "2, false", "10, false"})
    void batchesSettleWhatTheApplicationHadAndNothingElse(int priorities, boolean sorts) throws Exception {
        List<String> left = send(priorities);
        TextReceiver receiver = client().version(ClientVersion.V5_8_0)
                .options(sorts ? new String[0] : new String[] {"jms.messagePrioritySupported=false"})
                .transacted()
                .consume(queue);

        for (int attempts = 0; left.size() > MESSAGES / 2; attempts++) {
            assertThat(attempts).isLessThan(12);
            receiver.client().roundTrip();
            List<String> batch =
                    receiver.next(BATCH).stream().map(Messages::text).toList();
            try {
                receiver.commit();
                assertThat(left).containsAll(batch);
                left.removeAll(batch);
            } catch (JMSException rolledBack) {
                assertThat(priorities).as("two priorities are never in doubt").isGreaterThan(2);
            }
        }
        receiver.disconnect();

        TextReceiver rest = consume(queue);
        rest.expect(left);
        rest.expectNothing();
    }

    @ParameterizedTest
    @CsvSource({"2", "10"})
    void acknowledgedBatchesAreAllSettledInTheEnd(int priorities) throws Exception {
        List<String> sent = send(priorities);
        TextReceiver receiver =
                client().version(ClientVersion.V5_8_0).clientAck().consume(queue);
        List<Message> got = new ArrayList<>();

        while (got.size() < MESSAGES) {
            got.addAll(receiver.next(Math.min(BATCH, MESSAGES - got.size())));
            got.get(got.size() - 1).acknowledge();
        }
        receiver.disconnect();

        assertThat(got).map(Messages::text).containsExactlyInAnyOrderElementsOf(sent);
        consume(queue).expectNothing();
    }

    @Test
    void aRecoveryWithAMessageInDoubtIsNotTakenForAClientThatKeepsOrder() throws Exception {
        TextReceiver receiver =
                client().version(ClientVersion.V5_8_0).clientAck().consume(queue);
        sendTo(receiver, "A9").expect("A9");
        sendTo(receiver, "X4").expect("X4");
        sendTo(receiver, "Y0", "H9").expect("H9").acknowledge();
        sendTo(receiver, "Z0").expect("Y0", "Z0");
        for (int i = 0; i < 2; i++) {
            receiver.client().session().recover();
            receiver.expect("Y0", "Z0");
        }
        sendTo(receiver, "y0").expect("y0").acknowledge();

        sendTo(receiver, "a9", "b0", "c4", "d9").expect("a9", "d9", "c4").acknowledge();
        receiver.disconnect();

        client().connect().consume(queue, "JMSPriority = 0").expect("b0");
    }

    /** Each ends in its priority. They are in the receiver's buffer when this returns. */
    private TextReceiver sendTo(TextReceiver receiver, String... texts) throws Exception {
        TextSender sender = sender(queue);
        for (String text : texts) {
            sender.jms().setPriority(text.charAt(1) - '0');
            sender.send(text);
        }
        receiver.client().roundTrip();
        Thread.sleep(Timeouts.QUIET.toMillis());
        return receiver;
    }

    private List<String> send(int priorities) throws JMSException {
        List<String> texts = new ArrayList<>();
        TextSender sender = sender(queue);
        Random random = new Random(7);
        for (int i = 0; i < MESSAGES; i++) {
            sender.jms().setPriority(random.nextInt(priorities));
            sender.send("m" + i);
            texts.add("m" + i);
        }
        return texts;
    }
}
