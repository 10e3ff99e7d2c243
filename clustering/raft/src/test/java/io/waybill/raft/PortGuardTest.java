package io.waybill.raft;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.config.ClusterConfig;
import io.waybill.config.ClusterSecret;
import io.waybill.config.NodeAddress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PortGuardTest {
    private static final UUID CLUSTER = UUID.randomUUID();
    private static final ClusterSecret SECRET = new ClusterSecret("the nodes' own secret", null);
    private static final Survey.Answer SILENT = new Survey.Answer(null, "it does not answer in time");
    private static final long LATER_NS = PortGuard.MAX_SILENCE_NS;
    private static final List<Seat> SEATS = Stream.of("a", "b", "c")
            .map(node -> new Seat(new NodeId(node, "1"), node + ":1"))
            .toList();

    @TempDir
    Path data;

    @Test
    void aNewNodeIsNeverOpen() throws IOException {
        assertThat(start(SECRET).isOpen()).isFalse();
        join();
        assertThat(start(SECRET).isOpen()).isFalse();
    }

    @Test
    void aMemberThatHadNoSecretIsOpenUntilAllHaveItAndThenStaysClosed() throws IOException {
        join();
        PortGuard guard = start(SECRET);

        guard.review(survey(proves("b"), lacks("c")), 2 * LATER_NS);
        assertThat(guard.isOpen()).isTrue();
        assertThat(start(SECRET).isOpen()).isTrue();

        guard.review(survey(proves("b"), proves("c")), 2 * LATER_NS);
        assertThat(guard.isOpen()).isFalse();
        assertThat(start(SECRET).isOpen()).isFalse();
    }

    @Test
    void aMemberThatStaysDownDoesNotKeepAMajorityOpen() throws IOException {
        join();
        PortGuard guard = start(SECRET);

        guard.review(survey(SILENT, SILENT), LATER_NS);
        guard.review(survey(proves("b"), SILENT), 2 * LATER_NS - 1);
        assertThat(guard.isOpen()).isTrue();

        guard.review(survey(proves("b"), SILENT), 2 * LATER_NS);
        assertThat(guard.isOpen()).isFalse();
    }

    @Test
    void aClusterThatGaveUpItsSecretCanTakeOneOnAgain() throws IOException {
        start(SECRET);
        join();
        start(null);

        assertThat(start(SECRET).isOpen()).isTrue();
    }

    private PortGuard start(ClusterSecret secret) throws IOException {
        NodeAddress address = new NodeAddress("a", 1);
        ClusterConfig config = new ClusterConfig("a", Map.of("a", address), address, null, null, secret, 500, 1 << 20);
        return new PortGuard(config, new NodeFolder(data, "broker", "a"), 0);
    }

    private void join() throws IOException {
        NodeFolder folder = new NodeFolder(data, "broker", "a");
        folder.save(folder.card().in(CLUSTER, SEATS));
        folder.save(Mark.start(0));
    }

    private static Survey survey(Survey.Answer b, Survey.Answer c) {
        return new Survey(presence("a"), Map.of("b:1", b, "c:1", c));
    }

    private static Survey.Answer proves(String node) {
        return new Survey.Answer(presence(node), null, false);
    }

    private static Survey.Answer lacks(String node) {
        return new Survey.Answer(presence(node), null, true);
    }

    private static Presence presence(String node) {
        Card card = new Card("broker", new NodeId(node, "1"), CLUSTER, SEATS, true);
        return new Presence(card, node + ":1", null, Presence.Stage.FOLLOWING, false, 1, 0, SEATS, List.of(), false);
    }
}
