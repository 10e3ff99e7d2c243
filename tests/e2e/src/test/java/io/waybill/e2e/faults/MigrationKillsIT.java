package io.waybill.e2e.faults;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.process.Program;
import io.waybill.support.process.StoreFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** A folder of the first release, whose launcher the profile {@code from-release} names, meets this one. */
@WaybillOnly("About Waybill's own files")
@EnabledIfSystemProperty(named = "e2e.release", matches = ".+")
class MigrationKillsIT extends EndToEnd {
    private static final String CONFIG = """
        destinations:
          - {queue: parking, ordering: strict, retry: {attempts: 1}}
          - {queue: retrying, ordering: strict, retry: {attempts: 3, delay: 1h}}
        """;

    /** Progress is reported after each million. */
    private static final int DEEP = 1_200_000;

    private static final int BATCH = 5_000;
    private static final int GROUPS = 1_000;
    private static final String PROGRESS = "Migrated 1000";

    @TempDir
    Path folder;

    private String groups;
    private int copies;

    @Test
    @Timeout(value = 20, unit = TimeUnit.MINUTES)
    void itMigratesWholeAtTheFirstStartThroughAKillAtAnyMoment() throws Exception {
        Path original = folder.resolve("original");
        ownBroker()
                .config(CONFIG)
                .data(original)
                .launcher(System.getProperty("e2e.release"))
                .start();
        fill();
        groups = heldGroups();
        broker().stop();
        assertThat(StoreFiles.format(original)).isEqualTo(1);
        broker().launcher(null);

        // As the checkpoint is begun, as the index is, and as the checkpoint gets its name.
        for (String file : List.of("checkpoint.tmp", "1.index", "checkpoint")) {
            try (FolderWatch watch = new FolderWatch(useCopyOf(original))) {
                CompletableFuture<Boolean> killed = watch.at(file::equals, broker()::kill);
                broker().spawn();
                killed.get(2, TimeUnit.MINUTES);
            }
            restartAndCheck(file);
            broker().kill();
        }
        useCopyOf(original);
        int logged = broker().log().length();
        broker().spawn();
        await("progress").until(() -> broker().log().indexOf(PROGRESS, logged) > 0);
        broker().kill();
        restartAndCheck("progress");

        assertThat(broker().log()).contains("Migrating the store from format 1");
        TextReceiver deep = consume("deep");
        for (int n = 0; n < DEEP; n++) {
            deep.expect("m" + n);
        }
        broker().api().act("/queues/parking/groups/A/retry");
        consume("parking").expect("A1", "A2");
    }

    private void fill() throws Exception {
        try (JmsClient client = client().transacted().maximumRedeliveries(0).connect()) {
            for (String held : List.of("parking", "retrying")) {
                client.sender(held).sendInGroup("A", "A1", "A2").commit();
                TextReceiver receiver = client.consume(held);
                receiver.expect("A1");
                receiver.rollback();
            }
            TextSender sender = client.sender("deep");
            for (int n = 0; n < DEEP; n++) {
                sender.sendInGroup("g" + n % GROUPS, "m" + n);
                if (n % BATCH == BATCH - 1) {
                    sender.commit();
                }
            }
        }
    }

    private Path useCopyOf(Path original) throws IOException {
        Path copy = folder.resolve("copy-" + ++copies);
        Program.of("cp", "-r", original.toString(), copy.toString()).output();
        broker().data(copy);
        return copy;
    }

    private void restartAndCheck(String moment) throws Exception {
        boolean migrated = StoreFiles.format(broker().data()) == 2;
        int logged = broker().log().length();
        broker().start();
        await("the migration")
                .until(() -> migrated || broker().log().indexOf("The store now has format 2", logged) > 0);
        assertThat(StoreFiles.format(broker().data())).isEqualTo(2);
        broker().killAndRestart();
        assertThat(broker().api().get("/queues/deep").path("depth").asInt())
                .as(moment)
                .isEqualTo(DEEP);
        assertThat(heldGroups()).as(moment).isEqualTo(groups);
    }

    private String heldGroups() throws Exception {
        JsonNode parked = group("parking");
        JsonNode retrying = group("retrying");
        assertThat(parked.path("parked").asBoolean()).as("%s", parked).isTrue();
        assertThat(retrying.has("nextAttemptAt")).as("%s", retrying).isTrue();
        return parked.path("attempts") + " " + retrying.path("attempts") + " " + retrying.path("nextAttemptAt");
    }

    private JsonNode group(String held) {
        return await("the group of " + held)
                .until(
                        () -> broker().api().get("/queues/" + held + "/groups").findParent("attempts"),
                        Objects::nonNull);
    }
}
