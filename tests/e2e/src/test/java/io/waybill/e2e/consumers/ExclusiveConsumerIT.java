package io.waybill.e2e.consumers;

import static io.waybill.support.client.Messages.redelivered;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.WithEveryClient;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.network.LinkProxy;
import jakarta.jms.Message;
import org.junit.jupiter.api.Test;

/** One consumer at a time has the whole queue. */
class ExclusiveConsumerIT extends EndToEnd {

    private final String exclusively = queue + "?consumer.exclusive=true";

    @WithEveryClient
    void theFirstGetsEverythingAndTheNextTakesOverWhenItCloses(ClientVersion version) throws Exception {
        TextReceiver first = client().version(version).consume(exclusively);
        TextReceiver second = client().version(version).consume(exclusively);
        TextSender sender = sender(queue).send("a", "b").sendInGroup("A", "c").sendInGroup("B", "d");
        first.expect("a", "b", "c", "d");

        first.disconnect();
        sender.send("e", "f");

        second.expect("e", "f");
    }

    @Test
    void theNextTakesOverInOrderWhenTheFirstCrashes() throws Exception {
        LinkProxy link = link();
        TextReceiver first = client().via(link).transacted().consume(exclusively);
        TextReceiver second = consume(exclusively);
        sender(queue).send("a", "b", "c", "d");
        first.expect("a");
        first.commit();
        first.expect("b");

        link.cut();

        assertThat(redelivered(second.expect("b"))).isTrue();
        second.expect("c", "d");
    }

    @Test
    @WaybillOnly("Classic serves the newcomer at once")
    void oneOfHigherPriorityWaitsUntilTheOneBeforeItHasSettledWhatItHolds() throws Exception {
        TextReceiver first = client().clientAck().consume(exclusively);
        TextSender sender = sender(queue).send("m0");
        Message held = first.expect("m0");
        TextReceiver newcomer = consume(exclusively + "&consumer.priority=5");

        sender.send("m1");

        newcomer.expectNothing();
        held.acknowledge();
        newcomer.expect("m1");
    }

    @Test
    void theOthersGetNothingEvenWhenItIsFull() throws Exception {
        TextReceiver exclusive = client().prefetch(1).consume(exclusively);
        TextReceiver standby = consume(exclusively);

        sender(queue).send("a", "b", "c");

        standby.expectNothing();
        exclusive.expect("a", "b", "c");
    }

    @Test
    void aPlainConsumerIsServedOnlyWhileNoExclusiveOneIsThere() throws Exception {
        TextReceiver plain = consume(queue);
        TextReceiver exclusive = consume(exclusively);
        TextSender sender = sender(queue).send("a", "b");
        exclusive.expect("a", "b");

        exclusive.disconnect();
        sender.send("c");

        plain.expect("c");
    }
}
