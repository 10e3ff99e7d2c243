package io.waybill.store.format;

import io.waybill.core.message.Message;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.zip.CRC32C;

/**
 * What a segment has before and after the body of its first record, if that body is written ahead of them. The length
 * of the head depends on the message alone.
 */
public record SplitRecord(byte[] head, byte[] tail) {

    /** Where the body of this message starts in its file. */
    public static long bodyOffset(Message message) {
        var stored = new Change.Stored(message, true, 0, new int[0], 0);
        return FileHeader.BYTES
                + (long) encode(new LogRecord(0, 0, 0, Reason.REQUESTED, stored), bodyOf(message), 0).head.length;
    }

    public static SplitRecord of(LogRecord record, Message message, int salt) {
        byte[] body = bodyOf(message);
        SplitRecord parts = encode(record, body, salt);
        int payload = SegmentFormat.MARK_FRAME_BYTES + Frames.HEADER_BYTES;
        CRC32C crc = new CRC32C();
        crc.update(parts.head, payload, parts.head.length - payload);
        crc.update(body);
        crc.update(parts.tail);
        ByteBuffer.wrap(parts.head)
                .position(SegmentFormat.MARK_FRAME_BYTES)
                .putInt(parts.head.length - payload + body.length + parts.tail.length)
                .putInt((int) crc.getValue() ^ salt);
        return parts;
    }

    public static byte[] bodyOf(Message message) {
        return Objects.requireNonNullElse(message.body().bytes(), Message.NO_BYTES);
    }

    private static SplitRecord encode(LogRecord record, byte[] body, int salt) {
        BinaryWriter out = new BinaryWriter();
        out.omit(body);
        SegmentFormat.writeBatchMark(out, record.sequence(), salt);
        out.beginFrame(SegmentFormat.RECORD);
        out.wideNumber(record.sequence());
        out.wideNumber(record.timeMs());
        out.wideNumber(record.actor());
        out.wideNumber(record.reason().code());
        ChangeFormat.write(out, record.change());
        return new SplitRecord(out.toBytes(0, out.omittedAt()), out.toBytes(out.omittedAt(), out.size()));
    }
}
