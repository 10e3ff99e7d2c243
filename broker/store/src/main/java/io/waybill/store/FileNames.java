package io.waybill.store;

import io.waybill.store.format.IndexedBlock;
import java.util.regex.Pattern;

/** What the store calls its files. */
public final class FileNames {

    public static final String CHECKPOINT = "checkpoint";

    private static final String SEGMENT_SUFFIX = ".log";
    private static final String UNFINISHED_SUFFIX = ".tmp";
    private static final int DIGITS = 19;
    private static final Pattern SEGMENT = Pattern.compile("[0-8]\\d{18}\\.log");

    /** Only these, because the folder may hold files of others. */
    private static final Pattern UNFINISHED = Pattern.compile("(checkpoint|compaction|spare-\\d+)\\.tmp");

    private FileNames() {}

    /** Whether it is one of the files that make up a store. */
    public static boolean isOfStore(String name) {
        return name.equals(CHECKPOINT) || isSegment(name) || IndexedBlock.fileNumber(name) != 0;
    }

    /** A segment is named after the first sequence that it can hold. */
    public static String segment(long first) {
        String digits = Long.toString(first);
        return "0".repeat(DIGITS - digits.length()) + digits + SEGMENT_SUFFIX;
    }

    public static boolean isSegment(String name) {
        return SEGMENT.matcher(name).matches();
    }

    public static long firstSequence(String segment) {
        return Long.parseLong(segment.substring(0, DIGITS));
    }

    /** A file gets its real name only once it is whole and synced. Others are deleted at the start. */
    public static String unfinished(String purpose) {
        return purpose + UNFINISHED_SUFFIX;
    }

    public static boolean isUnfinished(String name) {
        return UNFINISHED.matcher(name).matches();
    }
}
