package io.waybill.server.cli.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.waybill.server.cli.api.ApiPath;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(OS.WINDOWS)
class FileModesTest {
    private static final String CONFIG = "trace: {log: events.json}";

    @TempDir
    Path folder;

    @Test
    void onlyTheOwnerCanReadADataFolderItsTraceLogABackupAndASalvage() throws Exception {
        Path backup = Files.createDirectory(folder.resolve("backup"));
        shareAll(backup);
        try (FolderBroker broker = new FolderBroker(folder.resolve("data"), CONFIG)) {
            broker.api().post(ApiPath.to("queues", "cars", "messages"), Map.of(), "Volvo".getBytes(UTF_8));
            await().atMost(FolderBroker.PATIENCE).until(() -> Files.exists(folder.resolve("events.json")));
            HttpRequest request = HttpRequest.newBuilder(broker.address("http").resolve("/api/v1/backup"))
                    .POST(BodyPublishers.noBody())
                    .build();
            try (InputStream zip = HttpClient.newHttpClient()
                    .send(request, BodyHandlers.ofInputStream())
                    .body()) {
                BackupFolder.unpack(zip, backup);
            }
        }
        try (StoreFolder examined = new StoreFolder(backup)) {
            examined.salvageTo(folder.resolve("salvage"));
        }

        for (String made : List.of("data", "events.json", "backup", "salvage")) {
            assertThat(sharedIn(folder.resolve(made))).isEmpty();
        }
    }

    @Test
    void whatAnEarlierReleaseLeftReadableIsClosedAtTheStart() throws Exception {
        Path data = usedFolder();
        Files.createFile(Files.createDirectories(data.resolve("cluster/log")).resolve("log_0-9"));
        Files.writeString(folder.resolve("events.json"), "");
        Files.writeString(folder.resolve("events.json.1"), "");
        shareAll(folder);

        new FolderBroker(data, CONFIG).close();

        for (String made : List.of("data", "events.json", "events.json.1")) {
            assertThat(sharedIn(folder.resolve(made))).isEmpty();
        }
    }

    @Test
    void inAFolderThatHoldsOtherThingsOnlyTheBrokersFilesAreClosed() throws Exception {
        Path data = usedFolder();
        Path inbox = Files.createDirectory(data.resolve("inbox"));
        shareAll(data);

        new FolderBroker(data, "{}").close();

        assertThat(sharedIn(data)).containsExactlyInAnyOrder(data, inbox);
    }

    private Path usedFolder() throws Exception {
        Path data = folder.resolve("data");
        try (FolderBroker broker = new FolderBroker(data, "{}")) {
            broker.api().post(ApiPath.to("queues", "cars", "messages"), Map.of(), "Volvo".getBytes(UTF_8));
        }
        return data;
    }

    private static void shareAll(Path top) throws IOException {
        for (Path path : allIn(top)) {
            Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwxr-xr-x"));
        }
    }

    private static List<Path> sharedIn(Path top) throws IOException {
        List<Path> shared = new ArrayList<>();
        for (Path path : allIn(top)) {
            if (!PosixFilePermissions.toString(Files.getPosixFilePermissions(path))
                    .endsWith("------")) {
                shared.add(path);
            }
        }
        return shared;
    }

    private static List<Path> allIn(Path top) throws IOException {
        try (Stream<Path> all = Files.walk(top)) {
            return all.toList();
        }
    }
}
