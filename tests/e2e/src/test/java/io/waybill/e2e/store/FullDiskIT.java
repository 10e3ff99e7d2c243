package io.waybill.e2e.store;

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
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The data folder's file system really runs out of space. */
@WaybillOnly("About Waybill's own store")
class FullDiskIT extends EndToEnd {

    private static final int DISK_MEGABYTES = 64;
    private static final int BODY_BYTES = 64 * 1024;
    private static final int MORE_THAN_FITS = 2 * DISK_MEGABYTES * 1024 * 1024 / BODY_BYTES;

    private final List<String> confirmed = new ArrayList<>();
    private SmallDisk disk;
    private int attempts;

    @BeforeEach
    void startOnASmallDisk() throws Exception {
        disk = closeAfterTest(SmallDisk.mount(DISK_MEGABYTES));
        ownBroker().data(disk.resolve("data")).start();
    }

    @Test
    void aBrokerThatFillsItsDiskRefusesSendsLosesNothingAndRecoversWhenDrained() throws Exception {
        TextSender sender = sender(queue);
        sendUntilRefused(sender);
        assertThat(confirmed).hasSizeGreaterThan(MORE_THAN_FITS / 16);

        TextReceiver receiver = drainConfirmed();

        awaitRecovery(sender);
        receiver.expect(confirmed);
    }

    @Test
    void aFullBrokerRefusesACommitWholeAndCanBeRestartedAndDrained() throws Exception {
        sendUntilRefused(sender(queue));
        TextSender transacted = client().transacted().connect().sender(queue);
        assertThatThrownBy(() -> transacted
                        .send("small", padded("large", 16 * BODY_BYTES))
                        .commit())
                .isInstanceOf(JMSException.class)
                .hasMessageMatching("(?is).*disk.*");

        broker().killAndRestart();

        drainConfirmed().expectNothing();
    }

    @Test
    void whenAnotherFileFillsTheDiskSendingResumesOnceItIsRemoved() throws Exception {
        TextSender sender = sender(queue);
        for (int i = 0; i < 20; i++) {
            sendNext(sender);
        }
        Path filler = fillTheDisk();
        sendUntilRefused(sender);

        Files.delete(filler);

        awaitRecovery(sender);
        broker().killAndRestart();
        drainConfirmed().expectNothing();
    }

    @Test
    void whileAnotherFileFillsTheDiskConsumersGoOnAndTheirAcksLast() throws Exception {
        TextSender sender = sender(queue);
        for (int i = 0; i < 20; i++) {
            sendNext(sender);
        }
        Path filler = fillTheDisk();
        sendUntilRefused(sender);

        drainConfirmed();

        broker().kill();
        Files.delete(filler);
        broker().start();
        consume(queue).expectNothing();
    }

    /** A send that uses up the prepared segments before the broker has looked at the disk would wait instead. */
    private Path fillTheDisk() throws IOException {
        Path filler = disk.fill();
        await("the broker to notice").until(() -> broker().log().contains("is full or nearly so"));
        return filler;
    }

    private void sendNext(TextSender sender) throws JMSException {
        String label = "m" + ++attempts;
        sender.send(padded(label, BODY_BYTES));
        confirmed.add(label);
    }

    private void sendUntilRefused(TextSender sender) {
        assertThatThrownBy(() -> {
                    while (attempts < MORE_THAN_FITS) {
                        sendNext(sender);
                    }
                })
                .isInstanceOf(ResourceAllocationException.class)
                .hasMessageMatching("(?is).*disk.*");
    }

    private void awaitRecovery(TextSender sender) {
        await("a send to succeed")
                .ignoreException(ResourceAllocationException.class)
                .untilAsserted(() -> sendNext(sender));
    }

    private TextReceiver drainConfirmed() throws JMSException {
        TextReceiver receiver = client().transacted().prefetch(10).consume(queue);
        for (String label : confirmed) {
            receiver.expect(label);
            receiver.commit();
        }
        confirmed.clear();
        return receiver;
    }
}
