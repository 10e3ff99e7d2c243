package io.waybill.store.disk;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps a second broker out of a data folder. The system frees the lock when its holder dies, however it dies. */
public final class FolderLock implements Closeable {

    /** Closing any handle on a file drops the process's lock on it, so a second broker here must not even open it. */
    private static final Set<Path> HELD_HERE = ConcurrentHashMap.newKeySet();

    public static final String FILE = "waybill.lock";
    private static final int MAX_PID_DIGITS = 20;

    private final Path folder;
    private final FileChannel channel;

    private FolderLock(Path folder, FileChannel channel) {
        this.folder = folder;
        this.channel = channel;
    }

    public static FolderLock take(Path existingFolder) throws IOException {
        return lock(existingFolder, false);
    }

    /** Keeps brokers out while the folder is read, and writes nothing. One that no broker has used has no lock. */
    public static Closeable share(Path existingFolder) throws IOException {
        return Files.exists(existingFolder.resolve(FILE)) ? lock(existingFolder, true) : () -> {};
    }

    private static FolderLock lock(Path existingFolder, boolean shared) throws IOException {
        Path folder = existingFolder.toRealPath();
        String self = Long.toString(ProcessHandle.current().pid());
        if (!HELD_HERE.add(folder)) {
            throw inUse(folder, self);
        }
        FileChannel channel = null;
        try {
            channel = shared
                    ? FileChannel.open(folder.resolve(FILE), READ)
                    : OwnerOnly.open(folder.resolve(FILE), CREATE, READ, WRITE);
            if (channel.tryLock(0, Long.MAX_VALUE, shared) == null) {
                throw inUse(folder, holder(channel));
            }
            if (!shared) {
                channel.write(ByteBuffer.wrap((self + "\n").getBytes(US_ASCII)), 0);
                channel.truncate(self.length() + 1L);
            }
            return new FolderLock(folder, channel);
        } catch (IOException e) {
            HELD_HERE.remove(folder);
            if (channel != null) {
                channel.close();
            }
            throw e;
        }
    }

    @Override
    public void close() throws IOException {
        try {
            channel.close();
        } finally {
            HELD_HERE.remove(folder);
        }
    }

    private static String holder(FileChannel channel) throws IOException {
        ByteBuffer text = ByteBuffer.allocate(MAX_PID_DIGITS);
        channel.read(text, 0);
        return US_ASCII.decode(text.flip()).toString().replaceAll("[^0-9]", "");
    }

    private static IOException inUse(Path folder, String pid) {
        return new IOException("the data folder " + folder + " is locked: it is in use by another broker"
                + (pid.isEmpty() ? "" : " (process " + pid + ")"));
    }
}
