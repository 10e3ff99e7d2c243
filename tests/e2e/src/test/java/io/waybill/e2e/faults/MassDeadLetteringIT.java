package io.waybill.e2e.faults;

import static io.waybill.support.client.Messages.padded;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.SmallDisk;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.JMSException;
import jakarta.jms.ResourceAllocationException;
import java.util.Collections;
import org.junit.jupiter.api.Test;

/** A dead letter frees nothing, and adds a note to the store. */
@WaybillOnly("About Waybill's own store")
class MassDeadLetteringIT extends EndToEnd {

    private static final int DISK_MEGABYTES = 12;
    private static final int BODY_CHARS = 20;
    private static final int MORE_THAN_FIT = 200_000;
    private static final int BATCH = 500;

    private int held;

    @Test
    void aBrokerThatHasFilledItsDiskHasRoomToDeadLetterAllThatItHolds() throws Exception {
        SmallDisk disk = closeAfterTest(SmallDisk.mount(DISK_MEGABYTES));
        ownBroker().data(disk.resolve("data")).start();
        assertThatThrownBy(this::fillTheDisk).hasMessageContaining("disk is full");

        TextReceiver rejecting = client().transacted().maximumRedeliveries(0).consume(queue);
        for (int rejected = 0; rejected < held; rejected += BATCH) {
            rejecting.next(BATCH);
            rejecting.rollback();
            assertThat(broker().log()).doesNotContain("Cannot write");
        }

        TextReceiver deadLetters = client().transacted().consume("ActiveMQ.DLQ");
        for (int drained = 0; drained < held; drained += BATCH) {
            deadLetters.next(BATCH);
            deadLetters.commit();
        }
        TextSender sender = sender(queue);
        await("a send to succeed")
                .ignoreException(ResourceAllocationException.class)
                .untilAsserted(() -> sender.send("m"));
    }

    private void fillTheDisk() throws JMSException {
        TextSender sender = client().transacted().connect().sender(queue);
        for (; held < MORE_THAN_FIT; held += BATCH) {
            sender.send(Collections.nCopies(BATCH, padded("m", BODY_CHARS))).commit();
        }
    }
}
