package io.waybill.store.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.SyncFailedException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A folder of the machine's file system. */
public final class LocalDisk implements Disk {

    /** The JDK copies through a native buffer as large as the call, and keeps it. */
    private static final int MAX_BYTES_PER_CALL = 1 << 20;

    private static final boolean CAN_SYNC_FOLDERS =
            !System.getProperty("os.name", "").startsWith("Windows");

    private final Path folder;
    private final Set<StandardOpenOption> access;

    private LocalDisk(Path folder, Set<StandardOpenOption> access) {
        this.folder = folder;
        this.access = access;
    }

    /** It opens files without the right to write them, so it works on a read-only mount. The folder is not made. */
    public static LocalDisk forReading(Path folder) {
        return new LocalDisk(folder.toAbsolutePath().normalize(), Set.of(READ));
    }

    /** Makes the folder and its parents if need be, durably, and for the owner alone. */
    public static LocalDisk at(Path folder) throws IOException {
        Path absolute = folder.toAbsolutePath().normalize();
        Path parent = absolute.getParent();
        if (parent != null && !Files.isDirectory(absolute)) {
            LocalDisk above = at(parent);
            OwnerOnly.createFolders(absolute);
            above.syncFolder();
        }
        return new LocalDisk(absolute, Set.of(READ, WRITE));
    }

    @Override
    public List<String> list() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }

    @Override
    public DiskFile create(String name) throws IOException {
        return new LocalFile(OwnerOnly.open(folder.resolve(name), CREATE, TRUNCATE_EXISTING, READ, WRITE), name);
    }

    @Override
    public DiskFile open(String name) throws IOException {
        return new LocalFile(FileChannel.open(folder.resolve(name), access), name);
    }

    @Override
    public void rename(String from, String to) throws IOException {
        Files.move(folder.resolve(from), folder.resolve(to), StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void delete(String name) throws IOException {
        Files.deleteIfExists(folder.resolve(name));
    }

    @Override
    public void syncFolder() throws SyncFailedException {
        if (CAN_SYNC_FOLDERS) {
            try (FileChannel channel = FileChannel.open(folder, READ)) {
                channel.force(true);
            } catch (IOException e) {
                throw syncFailed(folder.toString(), e);
            }
        }
    }

    @Override
    public long usableBytes() {
        return folder.toFile().getUsableSpace();
    }

    @Override
    public long totalBytes() {
        return folder.toFile().getTotalSpace();
    }

    @Override
    public String describe(String name) {
        return folder.resolve(name).toString();
    }

    private static SyncFailedException syncFailed(String what, IOException cause) {
        SyncFailedException failure = new SyncFailedException("cannot sync " + what + ": " + cause.getMessage());
        failure.initCause(cause);
        return failure;
    }

    private final class LocalFile implements DiskFile {

        private final FileChannel channel;
        private String name;

        LocalFile(FileChannel channel, String name) {
            this.channel = channel;
            this.name = name;
        }

        @Override
        public void renamedTo(String newName) {
            name = newName;
        }

        @Override
        public long size() throws IOException {
            return channel.size();
        }

        @Override
        public int read(long position, byte[] into, int offset, int length) throws IOException {
            int done = 0;
            while (done < length) {
                int count = readSome(slice(into, offset + done, length - done), position + done);
                if (count < 0) {
                    break;
                }
                done += count;
            }
            return done;
        }

        @Override
        public void write(long position, byte[] from, int offset, int length) throws IOException {
            for (int done = 0; done < length; ) {
                done += channel.write(slice(from, offset + done, length - done), position + done);
            }
        }

        @Override
        public void truncate(long size) throws IOException {
            channel.truncate(size);
        }

        @Override
        public void sync() throws SyncFailedException {
            try {
                channel.force(false);
            } catch (IOException e) {
                throw syncFailed(describe(name), e);
            }
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }

        private int readSome(ByteBuffer into, long position) throws IOException {
            try {
                return channel.read(into, position);
            } catch (IOException e) {
                throw new IOException("cannot read " + describe(name) + ": " + e.getMessage(), e);
            }
        }

        private static ByteBuffer slice(byte[] bytes, int offset, int length) {
            return ByteBuffer.wrap(bytes, offset, Math.min(length, MAX_BYTES_PER_CALL));
        }
    }
}
