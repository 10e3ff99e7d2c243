package io.waybill.fuzz;

import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A folder of small files, each one array, which is cheap enough to make anew for every input. */
final class ArrayDisk implements Disk {
    private static final long ROOM_BYTES = 1L << 30;

    static final class File implements DiskFile {
        byte[] bytes = {};

        @Override
        public long size() {
            return bytes.length;
        }

        @Override
        public int read(long position, byte[] into, int offset, int length) {
            int from = (int) Math.min(position, bytes.length);
            int count = Math.min(length, bytes.length - from);
            System.arraycopy(bytes, from, into, offset, count);
            return count;
        }

        @Override
        public void write(long position, byte[] from, int offset, int length) {
            bytes = Arrays.copyOf(bytes, Math.max(bytes.length, Math.toIntExact(position + length)));
            System.arraycopy(from, offset, bytes, (int) position, length);
        }

        @Override
        public void truncate(long size) {
            bytes = Arrays.copyOf(bytes, (int) Math.min(size, bytes.length));
        }

        @Override
        public void sync() {}

        @Override
        public void close() {}
    }

    private final Map<String, File> files = new TreeMap<>();

    @Override
    public List<String> list() {
        return List.copyOf(files.keySet());
    }

    @Override
    public File create(String name) {
        File file = new File();
        files.put(name, file);
        return file;
    }

    @Override
    public File open(String name) throws NoSuchFileException {
        if (!files.containsKey(name)) {
            throw new NoSuchFileException(name);
        }
        return files.get(name);
    }

    @Override
    public void rename(String from, String to) throws NoSuchFileException {
        files.put(to, open(from));
        files.remove(from);
    }

    @Override
    public void delete(String name) {
        files.remove(name);
    }

    @Override
    public void syncFolder() {}

    @Override
    public long usableBytes() {
        return ROOM_BYTES;
    }

    @Override
    public long totalBytes() {
        return ROOM_BYTES;
    }

    @Override
    public String describe(String name) {
        return name;
    }
}
