package io.waybill.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeFolderTest {
    private static final NodeId ID = new NodeId("a", "x1");
    private static final NodeIdentity IDENTITY_FILE =
            new NodeIdentity("broker", ID, new UUID(1, 2), List.of(new ClusterMember(ID, "h:1")), true);

    // As the first release wrote them. Every later one must read them.
    private static final String RELEASED_IDENTITY =
            "574159424c4e4f440000003d2d5fa6ee010762726f6b657205615f78312530303030303030302d30"
                    + "3030302d303030312d303030302d3030303030303030303030320105615f783104683a3101";
    private static final String RELEASED_POSITION = "574159424c4e4f4400000007dd107fc701039003f0a204";
    private static final String RELEASED_ENTRY = "0103000000000000000700000000000000092a";

    @TempDir
    Path data;

    @Test
    void whatTheFirstReleaseWroteIsRead() throws IOException {
        writeReleased();
        NodeFolder folder = new NodeFolder(data, "broker", "a");

        assertThat(folder.identity()).isEqualTo(IDENTITY_FILE);
        assertThat(folder.position()).isEqualTo(new AppliedPosition(3, 200, 70_000));
        assertThat(RaftEntry.parse(ByteString.fromHex(RELEASED_ENTRY)))
                .isEqualTo(new RaftEntry(RaftEntry.Kind.RECORDS, 7, 9, ByteString.fromHex("2a")));
    }

    @Test
    void aNodeKeepsItsIdThroughARestartAndLosesItWithItsDisk(@TempDir Path wiped) throws IOException {
        NodeId first = new NodeFolder(data, "broker", "a").identity().id();

        assertThat(new NodeFolder(data, "broker", "a").identity().id()).isEqualTo(first);
        assertThat(new NodeFolder(wiped, "broker", "a").identity().id()).isNotEqualTo(first);
    }

    @Test
    void theFolderOfAnotherNodeOrBrokerIsRefused() throws IOException {
        writeReleased();

        assertThatIOException()
                .isThrownBy(() -> new NodeFolder(data, "broker", "b"))
                .withMessageContaining("belongs to node a of the broker broker");
        assertThatIOException()
                .isThrownBy(() -> new NodeFolder(data, "other", "a"))
                .withMessageContaining("this is node a of other");
    }

    @Test
    void anyFlippedBitStopsTheStartAndNamesTheFile() throws IOException {
        writeReleased();
        for (String name : List.of("node", "mark")) {
            Path file = data.resolve("cluster").resolve(name);
            byte[] bytes = Files.readAllBytes(file);
            for (int at = 0; at < bytes.length; at++) {
                byte[] damaged = bytes.clone();
                damaged[at] ^= (byte) (1 << (at % Byte.SIZE));
                Files.write(file, damaged);
                assertThatIOException()
                        .isThrownBy(() -> new NodeFolder(data, "broker", "a"))
                        .withMessageStartingWith(file + " is damaged");
            }
            Files.write(file, bytes);
        }
    }

    private void writeReleased() throws IOException {
        Path folder = Files.createDirectories(data.resolve("cluster"));
        Files.write(folder.resolve("node"), HexFormat.of().parseHex(RELEASED_IDENTITY));
        Files.write(folder.resolve("mark"), HexFormat.of().parseHex(RELEASED_POSITION));
    }
}
