package io.waybill.store.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Memory for backlog entries, mapped from a file that is never synced and vanishes with the process. */
public final class ScratchMemory implements IntFunction<ByteBuffer>, Closeable {

    private static final Logger LOG = LoggerFactory.getLogger(ScratchMemory.class);

    /** Short backlogs use plain memory, which the kernel has no reason to write out. */
    private static final long UNMAPPED_BYTES = 8 << 20;

    /**
     * On these, each touch of a page that has been written out needs new space, and kills the process if there is none.
     * Java cannot switch that off for a file, and a snapshot would switch it on again.
     */
    private static final Set<String> COPY_ON_WRITE = Set.of("btrfs", "bcachefs", "zfs");

    private final Path file;
    private boolean copiesOnWrite;
    private @Nullable FileChannel channel;
    private long unmappedBytes;
    private long mappedBytes;

    public ScratchMemory(Path file) {
        this.file = file;
    }

    @Override
    public ByteBuffer apply(int bytes) {
        if (unmappedBytes >= UNMAPPED_BYTES) {
            try {
                return map(bytes);
            } catch (IOException e) {
                LOG.warn("Cannot grow {} ({}); using memory instead", file, e.getMessage());
            }
        }
        unmappedBytes += bytes;
        return ByteBuffer.allocateDirect(bytes);
    }

    private ByteBuffer map(int bytes) throws IOException {
        if (channel == null) {
            copiesOnWrite = COPY_ON_WRITE.contains(
                    Files.getFileStore(file.toAbsolutePath().resolveSibling("."))
                            .type());
            channel = OwnerOnly.open(file, CREATE, TRUNCATE_EXISTING, READ, WRITE, DELETE_ON_CLOSE);
        }
        if (copiesOnWrite) {
            // Such pages never go to the file. Unlike direct buffers, they do not count against a limit of the JVM.
            return channel.map(FileChannel.MapMode.PRIVATE, 0, bytes);
        }
        // Touching a mapped hole on a full disk would kill the process, so the space is claimed first.
        ByteBuffer zeros = ByteBuffer.allocate(bytes);
        while (zeros.hasRemaining()) {
            channel.write(zeros, mappedBytes + zeros.position());
        }
        ByteBuffer mapped = channel.map(FileChannel.MapMode.READ_WRITE, mappedBytes, bytes);
        mappedBytes += bytes;
        return mapped;
    }

    @Override
    public void close() throws IOException {
        if (channel != null) {
            channel.close();
        }
    }
}
