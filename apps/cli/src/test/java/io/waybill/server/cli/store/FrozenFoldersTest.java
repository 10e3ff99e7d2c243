package io.waybill.server.cli.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.message.Destination;
import io.waybill.core.message.MessageId;
import io.waybill.core.record.Attempts;
import io.waybill.core.record.Change;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.Branch;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Ledger;
import io.waybill.core.state.Transfer;
import io.waybill.server.cli.api.ApiClient;
import io.waybill.server.cli.api.ApiPath;
import io.waybill.store.format.CheckpointWriter;
import io.waybill.store.format.FileHeader;
import io.waybill.trace.api.SearchResult;
import io.waybill.trace.api.TraceEvent;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every release must read the folders that earlier ones wrote. See {@link FrozenFolderWriter}. */
class FrozenFoldersTest {

    private static final List<String> LIVES = List.of("old", "new");

    @TempDir
    Path folder;

    static List<Path> folders() {
        return List.of(TestFolders.FIRST_RELEASE, TestFolders.FORMAT_2);
    }

    /** A FlowSwitched is stored as a Switched, and only format 1 has the frame ENTRIES. */
    static List<Arguments> completeSets() {
        return List.of(
                Arguments.of(
                        List.of(TestFolders.FIRST_RELEASE, TestFolders.FORMAT_2, TestFolders.FORMAT_2_TABLES),
                        "FlowSwitched"),
                Arguments.of(List.of(TestFolders.FORMAT_2_NODE, TestFolders.FORMAT_2_REPLAY), "ENTRIES"));
    }

    /** {@link FrozenNodeIT} has the broker read them. */
    @Test
    void theNodeAndTheReplayHaveRowsOfEveryTable() throws IOException {
        List<TestFolders.Held> held = new ArrayList<>();
        for (Path frozen : List.of(TestFolders.FORMAT_2_NODE, TestFolders.FORMAT_2_REPLAY)) {
            held.addAll(TestFolders.start(TestFolders.copy(frozen, folder.resolve(frozen.getFileName()))));
        }

        assertThat(held)
                .map(each -> each.where().replace("queue://Waybill.Table.", ""))
                .contains(
                        "Audit",
                        "AuditRefusals",
                        "BridgePeers",
                        "flows",
                        "Homes",
                        "Mended",
                        "mqtt",
                        "ParkingCauses",
                        "Replays",
                        "Retained",
                        "Selectors");
    }

    /** A new kind needs a folder of its own format. */
    @ParameterizedTest
    @MethodSource("completeSets")
    void theFoldersHaveEveryKindOfRecordAndOfCheckpointFrame(List<Path> set, String lacked) throws Exception {
        List<TestFolders.Frame> frames = new ArrayList<>();
        for (Path frozen : set) {
            frames.addAll(TestFolders.frames(frozen));
            assertThat(TestFolders.verify(frozen).damage.listed()).isEmpty();
        }
        Set<String> kinds = new HashSet<>();
        frames.stream()
                .map(TestFolders.Frame::record)
                .filter(Objects::nonNull)
                .forEach(record -> kinds.add(record.change().getClass().getSimpleName()));
        List<String> wanted = new ArrayList<>();
        Stream.of(Change.class.getPermittedSubclasses()).forEach(kind -> wanted.add(kind.getSimpleName()));
        for (Field type : CheckpointWriter.class.getDeclaredFields()) {
            if (Modifier.isStatic(type.getModifiers())
                    && !Modifier.isPrivate(type.getModifiers())
                    && !type.getName().equals("SALT")) {
                type.setAccessible(true);
                int code = type.getInt(null);
                wanted.add(type.getName());
                if (frames.stream()
                        .anyMatch(frame -> frame.file().equals("checkpoint")
                                && frame.payload().type() == code)) {
                    kinds.add(type.getName());
                }
            }
        }

        wanted.remove(lacked);
        assertThat(kinds).containsExactlyInAnyOrderElementsOf(wanted).contains("Stored", "MANIFEST");
        assertThat(frames)
                .as("a compacted segment, which starts without a mark")
                .anyMatch(frame -> frame.offset() == FileHeader.BYTES && frame.record() != null);
    }

    @ParameterizedTest
    @MethodSource("folders")
    void theStoreHoldsWhatWasWritten(Path frozen) throws IOException {
        BrokerState state = new BrokerState(ByteBuffer::allocate);
        List<TestFolders.Held> held = TestFolders.start(TestFolders.copy(frozen, folder), state);

        List<String> expected = new ArrayList<>(List.of("queue://old.filler: survivor"));
        for (String life : LIVES) {
            expected.addAll("""
                    queue://~.orders: parked
                    queue://~.orders: waiting
                    queue://~.orders: derived
                    queue://Waybill.Scheduled: scheduled
                    queue://~.work: redriven
                    queue://~.failed: dead
                    queue://~.books: reserved by a branch
                    queue://~.books: committed
                    topic://~.prices: retained
                    subscription ~-shop:cheap to topic://~.prices: retained
                    subscription ~-shop:cheap to topic://~.prices: published
                    queue://~.shared: lent
                    queue://~.shared: borrowed
                    """.replace("~", life).lines().toList());
            assertTables(state, life);
        }
        for (String indexed :
                frozen.equals(TestFolders.FORMAT_2) ? List.of("old.deep", "old.deeper") : List.<String>of()) {
            Stream.of("plain", "held", "held", "held")
                    .forEach(body -> expected.add("queue://" + indexed + ": " + body));
            Backlog queue = state.backlogs().of(Destination.queue(indexed)).get(0);
            assertThat(Stream.of(1, 2, 3).map(position -> queue.entries().notBeforeMs(position)))
                    .containsExactly(
                            FrozenFolderWriter.FAR_OFF_MS, Change.AttemptEnded.QUARANTINED, Change.AttemptEnded.PARKED);
        }
        if (frozen.equals(TestFolders.FORMAT_2)) {
            expected.add("queue://old.amqp: " + new String(FrozenFolderWriter.AMQP_MESSAGE, StandardCharsets.UTF_8));
        }
        assertThat(held).map(each -> each.where() + ": " + each.body()).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(state.brokerId()).isEqualTo("ID:first-release");
    }

    @ParameterizedTest
    @MethodSource("folders")
    void theTraceTellsWhatHappened(Path frozen) throws IOException {
        TestFolders.copy(frozen, folder);
        for (String life : LIVES) {
            SearchResult found = FrozenTrace.find(folder, life + "-1");

            assertThat(found.gaps()).isEmpty();
            assertThat(found.messages().get(0).id()).isEqualTo("ID:" + life + "-1:1:1:1:1");
            assertThat(found.messages().get(0).events())
                    .map(TraceEvent::event)
                    .startsWith("sent", "delivered", "acknowledged");
        }
    }

    @ParameterizedTest
    @MethodSource("folders")
    void aBrokerServesIt(Path frozen) throws Exception {
        Path data = TestFolders.copy(frozen, folder.resolve("data"));
        try (FolderBroker broker = new FolderBroker(data, "name: first")) {
            ApiClient api = broker.api();
            for (String life : LIVES) {
                assertThat(api.get(ApiPath.to("queues", life + ".failed", "messages"))
                                .toString())
                        .contains("no such car", "queue://" + life + ".work");

                api.post(ApiPath.to("transactions", FrozenFolderWriter.branch(life), "commit"));

                assertThat(broker.drain(life + ".books")).containsExactly("committed", "prepared");
                assertThat(broker.drain(life + ".work")).containsExactly("redriven");
            }
            if (frozen.equals(TestFolders.FORMAT_2)) {
                assertThat(broker.drain("old.amqp")).containsExactly("AMQP");
            }
            jakarta.jms.Message first = broker.session()
                    .createConsumer(broker.session().createQueue("old.orders"))
                    .receive(FolderBroker.PATIENCE.toMillis());
            assertThat(Arrays.asList(
                            first.getJMSMessageID(),
                            first.getJMSCorrelationID(),
                            first.getJMSPriority(),
                            first.getJMSType(),
                            first.getJMSReplyTo().toString(),
                            first.getJMSTimestamp(),
                            first.getJMSExpiration(),
                            first.getStringProperty("JMSXGroupID"),
                            first.getObjectProperty("orderId")))
                    .containsExactly(
                            "ID:old-1:1:1:1:3",
                            "old-3",
                            7,
                            "car",
                            "queue://replies",
                            FrozenFolderWriter.WRITTEN_AT_MS,
                            FrozenFolderWriter.FAR_OFF_MS,
                            "Citro\u00ebn 3",
                            3);
        }
    }

    @Test
    void rowsAndRetainedMessagesAreStillThere() throws Exception {
        Path data = TestFolders.copy(TestFolders.FORMAT_2_TABLES, folder.resolve("data"));
        assertThat(TestFolders.start(data, new BrokerState(ByteBuffer::allocate)))
                .map(each -> each.where() + ": " + each.body())
                .containsExactlyInAnyOrder(
                        "queue://Waybill.Table.sample: row",
                        "queue://Waybill.Kept.tables.orders: kept",
                        "queue://tables.orders: mended",
                        "queue://Waybill.Table.Retained: retained",
                        "subscription shop:cars to topic://cars.*: retained");
        try (FolderBroker broker = new FolderBroker(data, "name: first")) {
            jakarta.jms.Message last = broker.session()
                    .createConsumer(broker.session().createTopic("cars.>?consumer.retroactive=true"))
                    .receive(FolderBroker.PATIENCE.toMillis());

            assertThat(last.getJMSCorrelationID()).isEqualTo("tables-2");
            assertThat(last.getJMSDestination()).hasToString("topic://cars.7");
        }
    }

    private static void assertTables(BrokerState state, String life) {
        Destination name = Destination.queue(life + ".orders");
        Backlog orders = state.backlogs().of(name).get(0);
        assertThat(orders.entries().notBeforeMs(1)).isEqualTo(Change.AttemptEnded.PARKED);
        assertThat(orders.entries().attempts(1)).isEqualTo(new Attempts(3, 1, 2));
        assertThat(orders.ledger().lines())
                .containsExactly(
                        new Ledger.Line(Reason.ACKNOWLEDGED, false, 1), new Ledger.Line(Reason.DUPLICATE, false, 1));
        assertThat(state.destinations().isSendPaused(name)).isTrue();
        assertThat(state.destinations().isKnown(Destination.topic(life + ".gone")))
                .isFalse();
        assertThat(state.backlogs()
                        .durableSubscription(life + "-shop", "cheap")
                        .definition()
                        .selector())
                .isEqualTo("orderId > 0");
        assertThat(state.seen().contains(new MessageId("ID:" + life + "-1:1:1:1", 1), "ann"))
                .isTrue();
        assertThat(state.outbound().of(life + "-account")).map(Transfer::peer).containsExactly("second");
        assertThat(state.inbound().of(life + "-account")).map(Transfer::number).containsExactly(41L);
        assertThat(state.transactions().prepared()).map(Branch::name).contains(FrozenFolderWriter.branch(life));
    }
}
