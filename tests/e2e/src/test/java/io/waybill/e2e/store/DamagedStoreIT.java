package io.waybill.e2e.store;

import static io.waybill.support.client.Messages.numbered;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.StoreDamage;
import io.waybill.support.client.TextReceiver;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The log after the checkpoint is all that says what the broker holds, so damage to it stops the start. */
@WaybillOnly("About Waybill's own files")
class DamagedStoreIT extends EndToEnd {

    private static final String VICTIM = "the message in the middle";

    @Test
    void aFlippedBitAfterTheCheckpointStopsTheStartAndRestoringItLosesNothing() throws Exception {
        ownBroker().start();
        sender(queue).send(numbered("before", 50)).send(VICTIM).send(numbered("after", 50));
        broker().kill();
        StoreDamage damage = StoreDamage.in(broker(), VICTIM);
        int offset = damage.offset();
        int loggedBefore = broker().log().length();

        damage.flip();

        assertThat(broker().startExpectingRefusal()).isEqualTo(1);
        String refusal = broker().log().substring(loggedBefore);
        assertThat(refusal).contains(damage.segment().getFileName().toString()).doesNotContain("\tat ");
        Matcher named = Pattern.compile("offset (\\d+)").matcher(refusal);
        assertThat(named.find()).as("an offset in: %s", refusal).isTrue();
        assertThat(Integer.parseInt(named.group(1)))
                .as("the start of the damaged record")
                .isBetween(offset - 1000, offset);

        damage.flip();
        broker().start();
        TextReceiver receiver = consume(queue);
        receiver.expect(numbered("before", 50));
        receiver.expect(VICTIM);
        receiver.expect(numbered("after", 50));
    }
}
