package io.waybill.raft;

import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import io.waybill.store.disk.LocalDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.InvalidProtocolBufferException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What Ratis leaves undone in its own folder, and a power cut would show. All that knows its layout is here. */
final class RatisFiles {
    private static final Logger LOG = LoggerFactory.getLogger(RatisFiles.class);
    private static final String LOG_PREFIX = "log_";
    private static final String OPEN_PREFIX = "log_inprogress_";
    private static final int HEADER_BYTES = 8;

    private final Path path;

    RatisFiles(NodeFolder folder) {
        path = folder.log().resolve(String.valueOf(folder.identity().cluster())).resolve("current");
    }

    /** Ratis replaces the file with its term and vote by a rename, and does not sync that. */
    void syncVote() throws IOException {
        LocalDisk.at(path).syncFolder();
    }

    /** Its term, its vote and the members stay. */
    void deleteEntries() throws IOException {
        for (String name : namesFrom(LOG_PREFIX)) {
            Disk disk = LocalDisk.at(path);
            disk.delete(name);
            disk.syncFolder();
        }
    }

    /**
     * Ratis forgives an entry that the file's end cuts short, but writes into zeros, where a torn entry fails its
     * checksum instead. An entry that the store has was not torn, and is left for Ratis to refuse.
     *
     * <p>Ratis also takes what it finds for synced, so the file is written again. After a failed sync the kernel would go
     * on showing entries that it never writes.
     */
    void cutTornTail(AppliedPosition stored) throws IOException {
        for (String name : namesFrom(OPEN_PREFIX)) {
            try (DiskFile file = LocalDisk.at(path).open(name)) {
                byte[] bytes = new byte[Math.toIntExact(file.size())];
                file.read(0, bytes, 0, bytes.length);
                long index = Long.parseLong(name.substring(OPEN_PREFIX.length()));
                int end = isZero(bytes, 0, Math.min(HEADER_BYTES, bytes.length)) ? 0 : HEADER_BYTES;
                for (int size = end == 0 ? 0 : entryBytes(bytes, end); size > 0; size = entryBytes(bytes, end)) {
                    end += size;
                    index++;
                }
                file.write(0, bytes, 0, bytes.length);
                if (!isZero(bytes, end, bytes.length) && index > stored.index()) {
                    LOG.warn("Cutting {} at offset {}, where a write was torn", path.resolve(name), end);
                    file.truncate(end);
                }
                file.sync();
            }
        }
    }

    private List<String> namesFrom(String prefix) throws IOException {
        return Files.isDirectory(path)
                ? LocalDisk.at(path).list().stream()
                        .filter(name -> name.startsWith(prefix))
                        .toList()
                : List.of();
    }

    /** An entry is a length, that many bytes, and a CRC32C of both. Returns 0 if none is whole there. */
    private static int entryBytes(byte[] bytes, int at) throws IOException {
        if (at >= bytes.length) {
            return 0;
        }
        CodedInputStream in = CodedInputStream.newInstance(bytes, at, bytes.length - at);
        int length;
        try {
            length = in.readRawVarint32();
        } catch (InvalidProtocolBufferException e) {
            return 0;
        }
        if (length <= 0 || length > bytes.length - at - in.getTotalBytesRead() - Integer.BYTES) {
            return 0;
        }
        int checked = in.getTotalBytesRead() + length;
        CRC32C crc = new CRC32C();
        crc.update(bytes, at, checked);
        return ByteBuffer.wrap(bytes).getInt(at + checked) == (int) crc.getValue() ? checked + Integer.BYTES : 0;
    }

    private static boolean isZero(byte[] bytes, int from, int until) {
        return IntStream.range(from, until).allMatch(at -> bytes[at] == 0);
    }
}
