package io.waybill.server.cli.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.waybill.server.broker.DataFolder;
import io.waybill.server.cli.api.ApiClient;
import io.waybill.server.cli.api.ApiPath;
import io.waybill.store.rescue.CopiedStore;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BackupTest {

    private static final ApiPath BACKUP = ApiPath.to("backup");
    private static final int LARGE_BYTES = 1 << 20;

    /** Enough for a checkpoint, which is due after three segments. */
    private static final int LARGE_MESSAGES = 56;

    @TempDir
    Path scratch;

    @Test
    void aBackupUnderLoadRestoresAllThatWasConfirmedThoughItsSegmentsDieMeanwhile() throws Exception {
        Path data = scratch.resolve("data");
        Path copy = scratch.resolve("copy");
        AtomicInteger confirmed = new AtomicInteger();
        int before;
        try (FolderBroker broker = new FolderBroker(data, "name: a")) {
            ApiClient api = broker.api();
            AtomicBoolean stop = new AtomicBoolean();
            Session session = broker.session();
            CompletableFuture<Void> load = CompletableFuture.runAsync(() -> {
                while (!stop.get() && confirmed.get() < 20_000) {
                    send(session, "kept", String.valueOf(confirmed.get()), 0);
                    confirmed.incrementAndGet();
                }
            });
            Session bulk = broker.session();
            IntStream.range(0, LARGE_MESSAGES).forEach(i -> send(bulk, "large", String.valueOf(i), LARGE_BYTES));
            await().atMost(FolderBroker.PATIENCE)
                    .until(() -> Files.exists(data.resolve("checkpoint")) && confirmed.get() > 0);

            before = confirmed.get();
            // Nothing is read yet, and the sockets hold far less than the backup.
            try (InputStream backup = api.download(BACKUP)) {
                assertThatThrownBy(() -> api.download(BACKUP)).hasMessage("Another backup is running.");
                api.postLongWork(ApiPath.to("queues", "large", "purge"));
                IntStream.range(0, LARGE_MESSAGES).forEach(i -> send(bulk, "later", "", LARGE_BYTES));
                api.postLongWork(ApiPath.to("queues", "later", "purge"));
                BackupFolder.unpack(backup, copy);
            }
            stop.set(true);
            load.join();

            // A caller that leaves must not keep the store from shrinking, nor the next caller out.
            await().atMost(FolderBroker.PATIENCE)
                    .ignoreExceptions()
                    .untilAsserted(() -> api.download(BACKUP).close());
            await().atMost(FolderBroker.PATIENCE).until(() -> segments(data) <= 3);
            await().atMost(FolderBroker.PATIENCE)
                    .ignoreExceptions()
                    .untilAsserted(() -> api.download(BACKUP).close());
        }

        assertThat(TestFolders.verify(copy).damage.listed()).isEmpty();
        CopiedStore.checkAndSeal(copy, () -> {});
        try (FolderBroker restored = new FolderBroker(copy, "name: a")) {
            List<String> kept = restored.drain("kept");
            assertThat(kept).hasSizeGreaterThanOrEqualTo(before).isEqualTo(numbers(kept.size()));
            assertThat(restored.drain("large")).isEqualTo(numbers(LARGE_MESSAGES));
        }
    }

    @Test
    void onlyAnOperatorWhoMayReadEverythingGetsOneAndNoPartOfItPassesForTheWhole() throws Exception {
        byte[] zip;
        try (FolderBroker broker =
                new FolderBroker(TestFolders.copy(TestFolders.FIRST_RELEASE, scratch.resolve("data")), """
                security:
                  users:
                    - {name: root, password: root, groups: [admins, readers]}
                    - {name: clerk, password: clerk, groups: [admins]}
                    - {name: reader, password: reader, groups: [readers]}
                  rights:
                    - {queue: ">", admin: admins, read: "*"}
                    - {topic: ">", read: readers}
                """)) {
            assertThatThrownBy(() -> broker.api().download(BACKUP)).hasMessageContaining("needs a login");
            assertThatThrownBy(() -> as("reader", broker).download(BACKUP))
                    .hasMessageContaining("admin on every queue");
            assertThatThrownBy(() -> as("clerk", broker).download(BACKUP)).hasMessageContaining("read from: topic://>");
            try (InputStream backup = as("root", broker).download(BACKUP)) {
                zip = backup.readAllBytes();
            }
        }
        try (ZipFile ordinary =
                new ZipFile(Files.write(scratch.resolve("backup.zip"), zip).toFile())) {
            assertThat(ordinary.stream().map(ZipEntry::getName))
                    .contains("checkpoint")
                    .endsWith(DataFolder.BACKUP_END);
        }

        Path copy = scratch.resolve("copy");
        String text = new String(zip, ISO_8859_1);
        for (int entry = text.indexOf("PK\3\4"); entry >= 0; entry = text.indexOf("PK\3\4", entry + 1)) {
            for (int length : new int[] {entry, entry + 70}) {
                assertThatThrownBy(() -> BackupFolder.unpack(new ByteArrayInputStream(zip, 0, length), copy))
                        .isInstanceOf(IOException.class);
                assertThat(copy).isEmptyDirectory();
            }
        }

        BackupFolder.unpack(new ByteArrayInputStream(zip), copy);
        CopiedStore.checkAndSeal(copy, () -> {});
        TestFolders.Frame last = TestFolders.frames(copy).stream()
                .filter(frame -> frame.record() != null)
                .reduce((a, b) -> b)
                .orElseThrow();
        TestFolders.flip(copy.resolve(last.file()), last.offset() + last.size() - 1, 0);
        assertThat(TestFolders.verify(copy).damage.listed())
                .as("damage to the last write")
                .hasSize(1);
    }

    /** In the header, in the first frame, and in the last frame of the file that is being written. */
    @ParameterizedTest
    @ValueSource(ints = {0, 40, -1})
    void damageToTheTraceIsLeftOutAndNamed(int offset) throws Exception {
        Path data = scratch.resolve("data");
        Path copy = scratch.resolve("copy");
        Path history;
        byte[] zip;
        try (FolderBroker broker = new FolderBroker(data, "name: a")) {
            send(broker.session(), "kept", "0", 0);
            history = data.resolve("trace/0000000000000000001.history");
            await().atMost(FolderBroker.PATIENCE).until(() -> Files.exists(history) && Files.size(history) > 64);
            try (RandomAccessFile file = new RandomAccessFile(history.toFile(), "rw")) {
                long at = offset < 0 ? file.length() + offset : offset;
                file.seek(at);
                int was = file.read();
                file.seek(at);
                file.write(was ^ 1);
            }
            try (InputStream backup = broker.api().download(BACKUP)) {
                zip = backup.readAllBytes();
            }
        }
        BackupFolder.unpack(new ByteArrayInputStream(zip), copy);

        String named = "LEFT OUT: the rest of trace/" + history.getFileName();
        assertThat(new String(zip, ISO_8859_1)).contains(named);
        assertThat(BackupFolder.leftOut(copy)).singleElement().asString().startsWith(named);
        assertThat(TestFolders.verify(copy).damage.listed()).isEmpty();
        try (FolderBroker restored = new FolderBroker(copy, "name: a")) {
            assertThat(restored.drain("kept")).containsExactly("0");
        }
    }

    @Test
    void damageThatABrokerHasNotCheckedIsCutOffAndNamed() throws Exception {
        Path data = TestFolders.copy(TestFolders.FIRST_RELEASE, scratch.resolve("data"));
        String history = TestFolders.contents(data).keySet().stream()
                .filter(name -> name.endsWith(".history"))
                .findFirst()
                .orElseThrow();
        TestFolders.flip(data.resolve(history), 40, 0);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            zip.putNextEntry(new ZipEntry(history));
            Files.copy(data.resolve(history), zip);
            zip.putNextEntry(new ZipEntry(DataFolder.BACKUP_END));
        }

        Path copy = scratch.resolve("copy");
        BackupFolder.unpack(new ByteArrayInputStream(bytes.toByteArray()), copy);

        assertThat(copy.resolve(history)).hasSize(32);
        assertThat(BackupFolder.leftOut(copy)).singleElement().asString().contains(history + " at offset 32");
    }

    @ParameterizedTest
    @ValueSource(strings = {"../outside", "trace/../../outside", "waybill.yaml"})
    void aFileThatBelongsInNoDataFolderIsRefused(String name) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            zip.putNextEntry(new ZipEntry(name));
        }

        assertThatThrownBy(() ->
                        BackupFolder.unpack(new ByteArrayInputStream(bytes.toByteArray()), scratch.resolve("copy")))
                .hasMessageContaining("belongs in no data folder");
        assertThat(TestFolders.contents(scratch)).isEmpty();
    }

    private static ApiClient as(String user, FolderBroker broker) {
        return broker.api()
                .authorizedBy("Basic " + Base64.getEncoder().encodeToString((user + ":" + user).getBytes(UTF_8)));
    }

    private static void send(Session session, String queue, String text, int paddedBytes) {
        try (MessageProducer producer = session.createProducer(session.createQueue(queue))) {
            BytesMessage message = session.createBytesMessage();
            message.writeBytes(Arrays.copyOf(text.getBytes(UTF_8), Math.max(text.length(), paddedBytes)));
            producer.send(message);
        } catch (JMSException e) {
            throw new IllegalStateException(e);
        }
    }

    private static List<String> numbers(int count) {
        return IntStream.range(0, count).mapToObj(String::valueOf).toList();
    }

    private static long segments(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file ->
                            file.toString().endsWith(".log") && file.toFile().length() > 8 * LARGE_BYTES)
                    .count();
        }
    }
}
