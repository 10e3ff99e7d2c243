package io.waybill.e2e.faults;

import static io.waybill.support.client.Messages.padded;
import static io.waybill.support.client.Messages.text;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.SmallDisk;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.process.Prerequisites;
import io.waybill.support.waiting.Background;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The store's system calls fail with an I/O error. */
@WaybillOnly("About Waybill's own store")
class FailingDiskIT extends EndToEnd {

    private static final int SEGMENT_BYTES = 1 << 20;
    private static final int DISK_MEGABYTES = 32;
    private static final int BALLAST_CHARS = 200_000;
    private static final int MAX_BALLAST_MESSAGES = 5000;

    private final List<String> confirmed = new ArrayList<>();
    private Path data;
    private int attempts;

    @BeforeEach
    void startOnASmallDisk() throws Exception {
        Prerequisites.onPath("strace");
        data = closeAfterTest(SmallDisk.mount(DISK_MEGABYTES)).resolve("data");
        ownBroker().data(data).start();
    }

    @Test
    void aFailedWriteIsTriedAgainAndAFailedSyncStopsTheBrokerWithNothingLost() throws Exception {
        TextSender sender = sender(queue);
        // The log moves to a prepared segment once there is one, and then stays there. It may be the very first.
        await("a prepared segment").until(() -> {
            sendNext(sender);
            return Files.size(currentSegment()) == SEGMENT_BYTES;
        });
        aSendWaitsWhileWritesFail(sender);

        Path log = currentSegment();
        try (FailingSystemCalls failing = FailingSystemCalls.nextSync(broker(), log)) {
            assertThatThrownBy(() -> sendNext(sender)).isInstanceOf(JMSException.class);
            expectStop(log, failing);
        }
        for (Path file : List.of(data.resolve("checkpoint.tmp"), data)) {
            broker().start();
            TextSender busy = sender(queue);
            TextSender ballast = sender("ballast");
            consume("ballast").jms().setMessageListener(message -> {});
            try (FailingSystemCalls failing = FailingSystemCalls.nextSync(broker(), file)) {
                assertThatThrownBy(() -> sendUntilUpkeep(busy, ballast)).isInstanceOf(JMSException.class);
                expectStop(file, failing);
            }
        }

        broker().start();
        expectAllThatWasConfirmed();
    }

    private void aSendWaitsWhileWritesFail(TextSender sender) throws Exception {
        Background sending;
        try (FailingSystemCalls failing = FailingSystemCalls.everyWrite(broker(), currentSegment())) {
            sending = Background.run(() -> sendNext(sender));
            await("three tries").until(() -> failing.failed() >= 3);
            assertThat(sending.isDone()).isFalse();
            assertThat(broker().log()).contains("Cannot write the log (Input/output error)");
            await("the stall").until(() -> broker().api().metric("waybill_stalls{kind=\"io-error\"}") == 1);
            assertThat(broker().api().metric("waybill_stalls{kind=\"disk-full\"}"))
                    .isZero();
            assertThat(broker().log()).contains("I/O error").doesNotContain("is full");
        }
        sending.join();
    }

    private void sendUntilUpkeep(TextSender sender, TextSender ballast) throws JMSException {
        for (int sent = 0; sent < MAX_BALLAST_MESSAGES; sent++) {
            sendNext(sender);
            ballast.send(padded("ballast", BALLAST_CHARS));
        }
    }

    private void sendNext(TextSender sender) throws JMSException {
        String label = "m" + ++attempts;
        sender.send(label);
        confirmed.add(label);
    }

    private void expectStop(Path file, FailingSystemCalls failing) throws Exception {
        assertThat(broker().awaitExit()).isEqualTo(1);
        assertThat(failing.failed()).isEqualTo(1);
        assertThat(broker().log()).contains("stopped because cannot sync " + file + ": Input/output error");
    }

    /** A send that failed may be there too. */
    private void expectAllThatWasConfirmed() throws JMSException {
        sender(queue).send("end");
        TextReceiver receiver = consume(queue);
        List<String> found = new ArrayList<>();
        while (!found.contains("end")) {
            found.add(text(receiver.next()));
        }
        assertThat(found).containsSubsequence(confirmed);
    }

    private Path currentSegment() throws IOException {
        try (Stream<Path> files = Files.list(data)) {
            return files.filter(file -> file.toString().endsWith(".log"))
                    .max(Comparator.naturalOrder())
                    .orElseThrow();
        }
    }
}
