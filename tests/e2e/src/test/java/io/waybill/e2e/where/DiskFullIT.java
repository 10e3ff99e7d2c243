package io.waybill.e2e.where;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.SmallDisk;
import io.waybill.support.client.TextSender;
import jakarta.jms.Message;
import jakarta.jms.ResourceAllocationException;
import org.junit.jupiter.api.Test;

@WaybillOnly("Classic has no trace")
class DiskFullIT extends EndToEnd {

    private static final int DISK_MEGABYTES = 16;

    @Test
    void aSendThatTheFullDiskRefusedIsFound() throws Exception {
        SmallDisk disk = closeAfterTest(SmallDisk.mount(DISK_MEGABYTES));
        ownBroker().data(disk.resolve("data")).start();
        TextSender sender = sender(queue);
        Message message = sender.text("x".repeat(256 << 10));

        assertThatThrownBy(() -> {
                    for (int i = 0; i < 4 * DISK_MEGABYTES; i++) {
                        message.setJMSCorrelationID("order-" + i);
                        sender.send(message);
                    }
                })
                .isInstanceOf(ResourceAllocationException.class);

        assertThat(broker().api().search("correlation-id", message.getJMSCorrelationID()))
                .singleElement()
                .satisfies(found -> {
                    assertThat(found.is("gone", "over-limit")).isTrue();
                    assertThat(found.says("disk was full").timeline()).containsExactly("refused");
                });
    }
}
