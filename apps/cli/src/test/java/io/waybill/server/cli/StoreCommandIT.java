package io.waybill.server.cli;

import static io.waybill.support.waiting.Timeouts.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.waybill.server.cli.api.ApiClient;
import io.waybill.server.cli.api.ApiPath;
import io.waybill.support.process.ChildProcess;
import io.waybill.support.process.Program;
import io.waybill.support.process.ReadyLine;
import io.waybill.support.process.StoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An operator's way from a backup and from a damaged folder to a running broker, through ./waybill. */
class StoreCommandIT {

    private static final String SERVE = "serve --openwire-port 0 --stomp-port 0 --http-port 0 --data ";

    private final List<ChildProcess> runs = new ArrayList<>();

    @TempDir
    Path folder;

    @AfterEach
    void endProcesses() {
        runs.forEach(ChildProcess::close);
    }

    @Test
    void aBackupIsVerifiedDamagedSalvagedAndServed() throws Exception {
        ChildProcess broker = waybill(SERVE + "data");
        ApiClient api = new ApiClient(ReadyLine.of(broker).address("http"));
        List<String> ids = sendCars(api);
        assertThat(end("store verify data", 2).err()).contains("is locked");
        assertThat(end("store backup copy --url " + api.url(), 0).out()).startsWith("Copied 3 messages");
        broker.close();
        assertThat(end("store verify copy", 0).out()).isEqualTo("copy is sound. It holds 3 messages.\n");

        Path segment = StoreFiles.flipBitOf(folder.resolve("copy"), "Saab");

        JsonNode report =
                new ObjectMapper().readTree(end("store verify copy --json", 1).out());
        assertThat(report.at("/damage/0/file").asText())
                .isEqualTo(segment.getFileName().toString());
        assertThat(report.at("/lost/0/id").asText()).isEqualTo(ids.get(1));
        assertThat(end("store salvage copy copy/saved", 2).err()).contains("must not change");
        assertThat(end("store salvage copy saved", 0).out())
                .contains(ids.get(1) + ", on queue://cars", "Saved 2 messages");
        assertThat(new ObjectMapper()
                        .readTree(folder.resolve("saved/salvage-report.json").toFile()))
                .isEqualTo(report);
        ApiClient saved = new ApiClient(ReadyLine.of(waybill(SERVE + "saved")).address("http"));
        assertThat(saved.get(ApiPath.to("queues", "cars", "messages")).findValuesAsText("id"))
                .containsExactly(ids.get(0), ids.get(2));
    }

    @Test
    void aBrokerWithAQuarantinedMessageGivesABackupThatSaysSoAndServesTheRest() throws Exception {
        ApiClient api = new ApiClient(ReadyLine.of(waybill(SERVE + "data")).address("http"));
        List<String> ids = sendCars(api);
        Path segment = StoreFiles.flipBitOf(folder.resolve("data"), "Saab");

        // The first backup finds the damage, and the second has the quarantine.
        assertThat(end("store backup first --url " + api.url(), 1).out()).contains(ids.get(1));
        await("the quarantine")
                .until(() -> api.get(ApiPath.to("messages").with("id", ids.get(1)))
                        .toString()
                        .contains("quarantined"));
        await("a checkpoint").until(() -> Files.exists(folder.resolve("data/checkpoint")));
        ChildProcess backup = end("store backup copy --url " + api.url(), 1);

        assertThat(backup.out()).contains("Lost messages (1)", ids.get(1), "Copied 2 messages");
        assertThat(backup.err()).contains("damaged in the broker's own store");
        assertThat(folder.resolve("copy/backup.txt")).content().contains("DAMAGED: " + segment.getFileName());
        ApiClient restored = new ApiClient(ReadyLine.of(waybill(SERVE + "copy")).address("http"));
        assertThat(restored.get(ApiPath.to("queues", "cars", "messages")).findValuesAsText("id"))
                .contains(ids.get(0), ids.get(2));
    }

    @Test
    void verifySaysWhenDamageCostsNothing() throws Exception {
        Program.of(
                        "cp",
                        "-r",
                        Path.of("src/test/resources/format-2").toAbsolutePath().toString(),
                        "data")
                .in(folder)
                .output();
        StoreFiles.flipBit(folder.resolve("data/checkpoint"), 100);

        assertThat(end("store verify data", 1).out())
                .contains("The damage in checkpoint costs nothing", "data is damaged, but nothing is lost");
    }

    private static List<String> sendCars(ApiClient api) throws Exception {
        List<String> ids = new ArrayList<>();
        for (String car : List.of("Volvo", "Saab", "Audi")) {
            ids.add(api.post(ApiPath.to("queues", "cars", "messages"), Map.of(), car.getBytes(UTF_8))
                    .path("id")
                    .asText());
        }
        return ids;
    }

    private ChildProcess end(String words, int status) throws Exception {
        return waybill(words).exitsWith(status);
    }

    private ChildProcess waybill(String words) throws IOException {
        ChildProcess run = Program.waybill(words.split(" ", -1)).in(folder).start();
        runs.add(run);
        return run;
    }
}
