package io.waybill.raft;

import static io.waybill.cluster.NodeEnvironment.POSITION_FILE;

import io.waybill.cluster.NodeEnvironment;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.LocalDisk;
import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.FileHeader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a node keeps beside the store: its identity, its applied position, and Ratis's log. */
final class NodeFolder {
    static final String START_AFRESH =
            "If the other nodes are well, empty this data folder, and the node copies all from them";

    private static final String IDENTITY_FILE = "node";
    private static final String SECRET_REQUIRED = "secret-required";

    final Path data;
    final Path path;
    final Disk disk;
    private volatile NodeIdentity identity;
    private volatile int format = FileHeader.FIRST_VERSION;
    private volatile @Nullable AppliedPosition position;

    NodeFolder(Path data, String name, String node) throws IOException {
        this.data = data;
        this.path = data.resolve(NodeEnvironment.FOLDER);
        this.disk = LocalDisk.at(path);
        NodeIdentity found = ValueFile.read(disk, IDENTITY_FILE, NodeIdentity::read);
        position = ValueFile.read(disk, POSITION_FILE, AppliedPosition::read);
        if (found != null && found.name().equals(name) && found.id().node().equals(node)) {
            identity = found;
            format = Objects.requireNonNull(ValueFile.read(disk, IDENTITY_FILE, BinaryReader::type));
        } else if (found == null || found.cluster() == null) {
            if (Files.isDirectory(log()) && !LocalDisk.at(log()).list().isEmpty()) {
                throw new IOException(disk.describe(IDENTITY_FILE) + " is missing. " + START_AFRESH);
            }
            // Saved at once, because a founder may make this id a voter before this node hears of it.
            identity = new NodeIdentity(name, NodeId.fresh(node), null, List.of(), false);
            ValueFile.write(disk, IDENTITY_FILE, identity::write);
        } else {
            throw new IOException(
                    "the data folder " + data + " belongs to node " + found.id().node() + " of the broker "
                            + found.name() + ", and this is node " + node + " of " + name);
        }
    }

    Path log() {
        return path.resolve("log");
    }

    NodeIdentity identity() {
        return identity;
    }

    /** Null until the store is the cluster's. */
    @Nullable
    AppliedPosition position() {
        return position;
    }

    boolean hasStore() {
        return position != null && identity.cluster() != null;
    }

    /** The format in which the node may write its store. */
    int format() {
        return format;
    }

    /** It is kept as the version of the identity's file, so that an earlier release refuses the folder from now on. */
    synchronized void raiseFormat(int raised) throws IOException {
        if (raised > format) {
            ValueFile.write(disk, IDENTITY_FILE, raised, identity::write);
            format = raised;
        }
    }

    synchronized void save(NodeIdentity changed) throws IOException {
        ValueFile.write(disk, IDENTITY_FILE, format, changed::write);
        identity = changed;
    }

    synchronized void save(AppliedPosition moved) throws IOException {
        ValueFile.write(disk, POSITION_FILE, moved::write);
        position = moved;
    }

    /** The position of a founding that a crash cut short must not pass for that of a copy. */
    synchronized void forgetPosition() throws IOException {
        disk.delete(POSITION_FILE);
        disk.syncFolder();
        position = null;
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
}
