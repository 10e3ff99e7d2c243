package io.waybill.compatibility;

import static io.waybill.compatibility.fixture.Messages.redelivered;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.compatibility.fixture.ClientVersion;
import io.waybill.compatibility.fixture.EndToEnd;
import io.waybill.compatibility.fixture.Link;
import io.waybill.compatibility.fixture.Receiver;
import io.waybill.compatibility.fixture.Sender;
import io.waybill.compatibility.fixture.WaybillOnly;
import io.waybill.compatibility.fixture.WithEveryClient;
import jakarta.jms.Message;
import org.junit.jupiter.api.Test;

/** One consumer at a time has the whole queue. */
class ExclusiveConsumerIT extends EndToEnd {

    private final String exclusively = queue + "?consumer.exclusive=true";

    @WithEveryClient
    void theFirstGetsEverythingAndTheNextTakesOverWhenItCloses(ClientVersion version) throws Exception {
        Receiver first = client().version(version).consume(exclusively);
        Receiver second = client().version(version).consume(exclusively);
        Sender sender = sender(queue).send("a", "b").sendInGroup("A", "c").sendInGroup("B", "d");
        first.expect("a", "b", "c", "d");

        first.disconnect();
        sender.send("e", "f");

        second.expect("e", "f");
    }

    @Test
    void theNextTakesOverInOrderWhenTheFirstCrashes() throws Exception {
        Link link = link();
        Receiver first = client().via(link).transacted().consume(exclusively);
        Receiver second = consume(exclusively);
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
        Receiver first = client().clientAck().consume(exclusively);
        Sender sender = sender(queue).send("m0");
        Message held = first.expect("m0");
        Receiver newcomer = consume(exclusively + "&consumer.priority=5");

        sender.send("m1");

        newcomer.expectNothing();
        held.acknowledge();
        newcomer.expect("m1");
    }

    @Test
    void theOthersGetNothingEvenWhenItIsFull() throws Exception {
        Receiver exclusive = client().prefetch(1).consume(exclusively);
        Receiver standby = consume(exclusively);

        sender(queue).send("a", "b", "c");

        standby.expectNothing();
        exclusive.expect("a", "b", "c");
    }

    @Test
    void aPlainConsumerIsServedOnlyWhileNoExclusiveOneIsThere() throws Exception {
        Receiver plain = consume(queue);
        Receiver exclusive = consume(exclusively);
        Sender sender = sender(queue).send("a", "b");
        exclusive.expect("a", "b");

        exclusive.disconnect();
        sender.send("c");

        plain.expect("c");
    }
}
