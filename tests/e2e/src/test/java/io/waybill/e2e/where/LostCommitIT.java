package io.waybill.e2e.where;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerApi;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.process.ChildProcess;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@WaybillOnly("About Waybill's own files")
class LostCommitIT extends EndToEnd {

    private static final int HEADER_BYTES = 28;
    private static final int FRAME_HEADER_BYTES = 8;

    @TempDir
    Path folder;

    @Test
    void aSalvageSetsTheTransactionAsideUntilAnOperatorDecides() throws Exception {
        ownBroker().start();
        TextSender sender = client().transacted().connect().sender(queue);
        String wanted = WithWhereBroker.send(sender, "the wanted one");
        sender.client().session().commit();
        String unwanted = WithWhereBroker.send(sender, "the unwanted one");
        sender.client().session().commit();
        sender(queue).send("plain");
        broker().kill();
        spoilTheRecordAfter("the wanted one");
        spoilTheRecordAfter("the unwanted one");
        try (Stream<Path> files = Files.list(broker().data().resolve("trace"))) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
        Path saved = folder.resolve("saved");

        assertThat(succeed("store", "salvage", broker().data().toString(), saved.toString())
                        .out())
                .contains(wanted, unwanted);
        broker().data(saved).start();

        TextReceiver receiver = consume(queue);
        receiver.expect("plain");
        BrokerApi api = broker().api();
        List<String> names = api.get("/transactions").findValuesAsText("xid");
        assertThat(names).hasSize(2);
        api.expect(wanted, "waiting", "uncommitted").says(names.get(0));
        assertThat(client().connectXa().inDoubt())
                .as("what a transaction manager would roll back")
                .isEmpty();
        succeed("transactions", "rollback", names.get(1));
        succeed("transactions", "commit", names.get(0));
        receiver.expect("the wanted one");
        receiver.expectNothing();
    }

    private ChildProcess succeed(String... words) throws IOException {
        return waybill(words).exitsWith(0);
    }

    /** Passes over the mark that starts a write, which is the one frame without a record. */
    private void spoilTheRecordAfter(String body) throws IOException {
        try (Stream<Path> files = Files.list(broker().data())) {
            for (Path file :
                    files.filter(each -> each.toString().endsWith(".log")).toList()) {
                byte[] bytes = Files.readAllBytes(file);
                int text = new String(bytes, ISO_8859_1).indexOf(body);
                if (text >= 0) {
                    byte mark = bytes[HEADER_BYTES + FRAME_HEADER_BYTES];
                    int at = HEADER_BYTES;
                    while (at < text || bytes[at + FRAME_HEADER_BYTES] == mark) {
                        at += FRAME_HEADER_BYTES + ByteBuffer.wrap(bytes).getInt(at);
                    }
                    bytes[at + FRAME_HEADER_BYTES - 1] ^= 1;
                    Files.write(file, bytes);
                }
            }
        }
    }
}
