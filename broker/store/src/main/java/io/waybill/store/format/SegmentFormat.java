package io.waybill.store.format;

import io.waybill.core.record.LogRecord;

/**
 * A segment's frames: records, and marks between them. A mark is written only once all before it is synced, which is
 * how a torn tail is told from damage.
 */
public final class SegmentFormat {

    /** Starts each write. */
    private static final int BATCH_MARK = 0;

    static final int RECORD = 1;
    /** Ends a segment, once the next one exists. */
    private static final int END_MARK = 2;

    static final int MARK_BYTES = 1 + 2 * Long.BYTES;
    public static final int MARK_FRAME_BYTES = Frames.HEADER_BYTES + MARK_BYTES;

    /** A field of each mark that nothing reads. */
    private static final long RESERVED = 0;

    private SegmentFormat() {}

    public static void writeBatchMark(BinaryWriter out, long nextSequence, int salt) {
        writeMark(out, BATCH_MARK, nextSequence, salt);
    }

    public static void writeEndMark(BinaryWriter out, long nextSequence, int salt) {
        writeMark(out, END_MARK, nextSequence, salt);
    }

    private static void writeMark(BinaryWriter out, int type, long nextSequence, int salt) {
        int frame = out.beginFrame(type);
        out.fixed(RESERVED);
        out.fixed(nextSequence);
        out.endFrame(frame, salt);
    }

    public static void write(BinaryWriter out, LogRecord record, int salt) {
        int frame = out.beginFrame(RECORD);
        out.number(record.sequence());
        out.number(record.timeMs());
        out.number(record.actor());
        ValueFormat.write(out, record.reason());
        ChangeFormat.write(out, record.change());
        out.endFrame(frame, salt);
    }

    public static boolean isRecord(BinaryReader frame) {
        return frame.type() == RECORD;
    }

    public static boolean isMark(BinaryReader frame) {
        int type = frame.bytes[frame.start];
        return Frames.size(frame) == MARK_FRAME_BYTES && (type == BATCH_MARK || type == END_MARK);
    }

    public static boolean isEndMark(BinaryReader frame) {
        return frame.type() == END_MARK;
    }

    /** A record's sequence, without reading the rest; 0 for a mark. */
    public static long sequence(BinaryReader frame) {
        return isRecord(frame) ? frame.number() : 0;
    }

    /** The sequence of a record, or the one that follows a mark; 0 if the frame has the shape of neither. */
    public static long place(BinaryReader frame) {
        if (isRecord(frame)) {
            return frame.number();
        }
        if (!isMark(frame)) {
            return 0;
        }
        frame.type();
        frame.fixed();
        return frame.fixed();
    }

    /** The same for what may be no frame at all. */
    public static long placeIfAny(BinaryReader frame) {
        int type = frame.bytes[frame.start];
        try {
            return type >= BATCH_MARK && type <= END_MARK ? place(frame) : 0;
        } catch (IllegalArgumentException nonsense) {
            return 0;
        }
    }

    public static LogRecord read(BinaryReader frame) {
        return new LogRecord(
                sequence(frame), frame.number(), frame.number(), ValueFormat.reason(frame), ChangeFormat.read(frame));
    }
}
