package io.waybill.trace.history;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.Frames;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * A history file: a header, then frames as in the store's files. Names and blocks of facts come first, each name before
 * its first use. Sealing appends the pages of the index, a summary, and a trailer that points at the summary.
 */
public final class HistoryFormat {

    static final int BLOCK = 1;
    static final int TEXT = 2;
    static final int DESTINATION = 3;
    static final int ACTOR = 4;
    static final int BACKLOG = 5;
    static final int INDEX_PAGE = 6;
    static final int SUMMARY = 7;
    static final int TRAILER = 8;

    static final int HEADER_BYTES = 32;
    static final int TRAILER_BYTES = Frames.HEADER_BYTES + 1 + Long.BYTES;

    private static final byte[] MAGIC = "WAYBLHIS".getBytes(US_ASCII);
    private static final int VERSION = 1;
    private static final String SUFFIX = ".history";
    private static final int DIGITS = 19;
    private static final Pattern FILE_NAME = Pattern.compile("[0-8]\\d{18}\\.history");

    private HistoryFormat() {}

    /** A file is named after the first record that it stands for. */
    static String name(long first) {
        String digits = Long.toString(first);
        return "0".repeat(DIGITS - digits.length()) + digits + SUFFIX;
    }

    public static boolean isHistory(String name) {
        return FILE_NAME.matcher(name).matches();
    }

    static long first(String name) {
        return Long.parseLong(name.substring(0, DIGITS));
    }

    static int salt(long first) {
        return (int) first;
    }

    static void writeHeader(DiskFile file, long first, long sinceMs) throws IOException {
        file.write(0, header(first, sinceMs), 0, HEADER_BYTES);
    }

    /** Returns the time from which the file stands for the log. */
    static long readHeader(DiskFile file, long first) throws IOException {
        byte[] bytes = new byte[HEADER_BYTES];
        int read = file.read(0, bytes, 0, HEADER_BYTES);
        long sinceMs = ByteBuffer.wrap(bytes).getLong(HEADER_BYTES - Integer.BYTES - Long.BYTES);
        if (read < HEADER_BYTES || !Arrays.equals(bytes, header(first, sinceMs))) {
            throw new IllegalArgumentException("its header is damaged, or not of format version " + VERSION);
        }
        return sinceMs;
    }

    private static byte[] header(long first, long sinceMs) {
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES)
                .put(MAGIC)
                .putInt(VERSION)
                .putLong(first)
                .putLong(sinceMs);
        CRC32C checksum = new CRC32C();
        checksum.update(header.array(), 0, header.position());
        return header.putInt((int) checksum.getValue()).array();
    }
}
