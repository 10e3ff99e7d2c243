package io.waybill.e2e.store;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.waiting.Timeouts.await;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.SmallDisk;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextSender;
import io.waybill.support.network.LinkProxy;
import io.waybill.support.process.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** On btrfs, even a change to what a file already holds needs free space. */
@WaybillOnly("About Waybill's own store")
class CopyOnWriteDiskIT extends EndToEnd {

    /** With the messages, enough entries for most of them to be in the scratch file. */
    private static final int SUBSCRIPTIONS = 100;

    private static final List<String> TEXTS = numbered("m", 2000);

    @Test
    void theBrokerOutlivesAnotherProgramFillingTheDisk() throws Exception {
        SmallDisk disk = closeAfterTest(closeAfterTest(SmallDisk.mount(256)).btrfsInside());
        ownBroker().data(disk.resolve("data")).start();
        try (JmsClient away = client().clientId("away").connect()) {
            for (String name : numbered("s", SUBSCRIPTIONS)) {
                away.subscribeDurably(topic, name).jms().close();
            }
        }
        TextSender publisher = client().transacted().connect().sender(topic);
        for (int from = 0; from < TEXTS.size(); from += 50) {
            publisher.send(TEXTS.subList(from, from + 50)).commit();
        }
        client().transacted().connect().sender(queue).send(TEXTS).commit();
        LinkProxy link = link();
        client().via(link).clientAck().consume(queue).expect(TEXTS);

        Path filler = disk.resolve("filler");
        fill(filler);
        // Taking its messages back changes their entries.
        link.cut();
        await("the broker to meet the full disk")
                .until(() -> broker().log().contains("Cannot write the log") || !broker().isUp());
        Files.delete(filler);
        sync(filler.getParent());

        consume(queue).expect(TEXTS);
    }

    /** A sync frees what was reserved, and makes the next touch of each mapped page ask for space again. */
    private static void fill(Path filler) throws IOException {
        for (int bytes : List.of(1 << 20, 64 << 10, 4 << 10, 4 << 10)) {
            sync(filler.getParent());
            try {
                while (true) {
                    Files.write(filler, new byte[bytes], CREATE, APPEND);
                }
            } catch (IOException full) {
                // Smaller writes may still fit.
            }
        }
    }

    private static void sync(Path folder) throws IOException {
        Program.of("sync", "-f", folder.toString()).run();
    }
}
