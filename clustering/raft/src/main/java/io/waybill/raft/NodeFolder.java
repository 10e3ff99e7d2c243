package io.waybill.raft;

import io.waybill.cluster.NodeEnvironment;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.LocalDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a node keeps beside the store: its card, its mark, and Ratis's log. */
final class NodeFolder {
    static final String START_AFRESH =
            "If the other nodes are well, empty this data folder, and the node copies all from them";

    private static final String CARD = "node";
    private static final String SECRET_REQUIRED = "secret-required";
    private static final String MARK = NodeEnvironment.MARK;

    final Path data;
    final Path path;
    private final Disk disk;
    private volatile NodeIdentity card;
    private volatile @Nullable AppliedPosition mark;

    NodeFolder(Path data, String name, String node) throws IOException {
        this.data = data;
        this.path = data.resolve(NodeEnvironment.FOLDER);
        this.disk = LocalDisk.at(path);
        NodeIdentity found = ValueFile.read(disk, CARD, NodeIdentity::read);
        mark = ValueFile.read(disk, MARK, AppliedPosition::read);
        if (found != null && found.name().equals(name) && found.id().node().equals(node)) {
            card = found;
        } else if (found == null || found.cluster() == null) {
            if (Files.isDirectory(log()) && !LocalDisk.at(log()).list().isEmpty()) {
                throw new IOException(disk.describe(CARD) + " is missing. " + START_AFRESH);
            }
            // Saved at once, because a founder may give this id a seat before this node hears of it.
            card = new NodeIdentity(name, NodeId.fresh(node), null, List.of(), false);
            ValueFile.write(disk, CARD, card::write);
        } else {
            throw new IOException(
                    "the data folder " + data + " belongs to node " + found.id().node() + " of the broker "
                            + found.name() + ", and this is node " + node + " of " + name);
        }
    }

    Path log() {
        return path.resolve("log");
    }

    NodeIdentity card() {
        return card;
    }

    /** Null until the store is the cluster's. */
    @Nullable
    AppliedPosition mark() {
        return mark;
    }

    boolean hasStore() {
        return mark != null && card.cluster() != null;
    }

    synchronized void save(NodeIdentity changed) throws IOException {
        ValueFile.write(disk, CARD, changed::write);
        card = changed;
    }

    synchronized void save(AppliedPosition moved) throws IOException {
        ValueFile.write(disk, MARK, moved::write);
        mark = moved;
    }

    /** The mark of a founding that a crash cut short must not pass for that of a copy. */
    synchronized void forgetMark() throws IOException {
        disk.delete(MARK);
        disk.syncFolder();
        mark = null;
    }

    boolean requiresSecret() throws IOException {
        return disk.list().contains(SECRET_REQUIRED);
    }

    /** The file is empty: it only has to be there. */
    synchronized void requireSecret(boolean required) throws IOException {
        if (required == requiresSecret()) {
            return;
        } else if (required) {
            disk.create(SECRET_REQUIRED).close();
        } else {
            disk.delete(SECRET_REQUIRED);
        }
        disk.syncFolder();
    }

    long usableBytes() throws IOException {
        return disk.usableBytes();
    }

    long totalBytes() throws IOException {
        return disk.totalBytes();
    }
}
