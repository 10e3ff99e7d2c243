package io.waybill.raft;

import io.waybill.store.FileNames;
import io.waybill.store.FolderImage;
import io.waybill.store.StoreExport;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.BinaryReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fetches another node's store and trace into the {@link SnapshotInstaller} folder, while that node goes on working.
 */
final class SnapshotDownload implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotDownload.class);
    private static final long OPEN_TIMEOUT_MS = 70_000;
    private static final long READ_TIMEOUT_MS = 10_000;
    private static final long STOP_CHECK_MS = 100;
    private static final Pattern TRACE_FILE = Pattern.compile(FolderImage.TRACE + "/\\w[\\w.-]*");

    final AppliedPosition position;
    private final PeerClient peers;
    private final NodeStatus source;
    private final BooleanSupplier stopping;
    private final long number;
    private final List<StoreExport.File> files = new ArrayList<>();

    SnapshotDownload(PeerClient peers, NodeStatus own, NodeStatus source, BooleanSupplier stopping) throws IOException {
        this.peers = peers;
        this.source = source;
        this.stopping = stopping;
        BinaryReader in = BinaryReader.of(
                await(peers.call(source.address(), PeerRpc.OPEN_COPY, PeerRpc.encode(own::write), OPEN_TIMEOUT_MS)));
        number = in.fixed();
        position = AppliedPosition.read(in);
        for (int left = in.count(); left > 0; left--) {
            StoreExport.File file = new StoreExport.File(in.text(), in.number());
            if (!FileNames.isOfStore(file.name())
                    && !TRACE_FILE.matcher(file.name()).matches()) {
                throw new IOException("it offers a file that no store has");
            }
            files.add(file);
        }
    }

    void saveTo(SnapshotInstaller installer) throws IOException {
        long bytes = files.stream().mapToLong(StoreExport.File::bytes).sum();
        installer.begin(bytes);
        LOG.info("Copying the store of node {}: {} MB in {} files", source.node(), bytes >> 20, files.size());
        for (int i = 0; i < files.size(); i++) {
            try (DiskFile target = installer.create(files.get(i).name())) {
                save(i, target);
                target.sync();
            }
        }
    }

    /** The source keeps the log that follows a copy only while it hears from its taker. */
    void keepOpen() throws IOException {
        await(read(0, files.get(0).bytes()));
    }

    @Override
    public void close() {
        // If this does not arrive, the source closes the copy once it is idle.
        var unused = peers.call(
                source.address(), PeerRpc.CLOSE_COPY, PeerRpc.encode(out -> out.fixed(number)), READ_TIMEOUT_MS);
    }

    private void save(int place, DiskFile target) throws IOException {
        StoreExport.File file = files.get(place);
        for (long offset = 0; offset < file.bytes(); ) {
            byte[] chunk = await(read(place, offset));
            if (chunk.length == 0) {
                if (!FolderImage.isOfTrace(file.name())) {
                    throw new IOException(file.name() + " ends early");
                }
                LOG.warn(
                        "The copy leaves out {}, which node {} has shed or found damaged. That costs history, but no message",
                        file.name(),
                        source.node());
                target.truncate(0);
                return;
            }
            target.write(offset, chunk, 0, chunk.length);
            offset += chunk.length;
        }
    }

    private CompletableFuture<byte[]> read(int place, long offset) {
        byte[] request = PeerRpc.encode(out -> {
            out.fixed(number);
            out.number(place);
            out.number(offset);
        });
        return peers.call(source.address(), PeerRpc.READ_COPY, request, READ_TIMEOUT_MS);
    }

    private byte[] await(CompletableFuture<byte[]> answer) throws IOException {
        while (!stopping.getAsBoolean()) {
            try {
                return answer.get(STOP_CHECK_MS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException stillWaiting) {
                // Only to look whether the node is stopping.
            } catch (ExecutionException e) {
                throw new IOException(PeerClient.words(e));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                break;
            }
        }
        throw new IOException("this node is stopping");
    }
}
