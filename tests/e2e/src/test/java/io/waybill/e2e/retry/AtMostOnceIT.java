package io.waybill.e2e.retry;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.network.LinkProxy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Queues on which a message may be lost, but never comes twice. */
@WaybillOnly("Classic has no such setting")
class AtMostOnceIT extends EndToEnd {

    @BeforeEach
    void startBroker() throws IOException {
        ownBroker()
                .config("destinations: [{queue: AtMostOnceIT.>, delivery: at-most-once}]")
                .start();
    }

    @Test
    void whatAConsumerMayHaveSeenIsNotSentAgainButWhatItCertainlyDidNotSeeIs() throws Exception {
        sender(queue).send(numbered("m", 5));
        TextReceiver closing = client().clientAck().consume(queue);
        closing.expect("m1");
        closing.disconnect();

        LinkProxy link = link();
        client().via(link).clientAck().prefetch(0).consume(queue).expect("m2", "m3");
        link.cut();

        TextReceiver next = consume(queue);
        next.expect("m4", "m5");
        next.expectNothing();
    }

    @Test
    void nothingComesTwiceWhenTheBrokerIsKilledDuringDelivery() throws Exception {
        TextSender sender = client().transacted().connect().sender(queue).send(numbered("m", 2_000));
        sender.commit();
        List<String> seen = new ArrayList<>();

        for (int kill = 1; kill <= 2; kill++) {
            TextReceiver receiver = client().clientAck().prefetch(20).consume(queue);
            receiver.next(200).forEach(message -> seen.add(text(message)));
            broker().killAndRestart();
        }
        TextReceiver last = consume(queue);
        while (!seen.get(seen.size() - 1).equals("m2000")) {
            seen.add(text(last.next()));
        }

        assertThat(seen).doesNotHaveDuplicates();
        assertThat(seen).as("at most a prefetch is lost at each kill").hasSizeGreaterThanOrEqualTo(2_000 - 2 * 20);
    }
}
