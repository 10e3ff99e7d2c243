package io.waybill.stomp.codec;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import org.jspecify.annotations.Nullable;

/** Appends one frame to a buffer. */
final class FrameWriter {

    private final ByteBuf out;
    private final StompVersion version;

    FrameWriter(ByteBuf out, StompVersion version, String command) {
        this.out = out;
        this.version = version;
        ByteBufUtil.writeAscii(out, command);
        out.writeByte('\n');
    }

    /** A header of the broker's own, whose name needs no escaping. It is left out if the value is null. */
    FrameWriter header(String name, @Nullable String value) {
        if (value != null) {
            ByteBufUtil.writeAscii(out, name);
            value(value);
        }
        return this;
    }

    FrameWriter header(String name, long value) {
        return header(name, Long.toString(value));
    }

    /** It is left out unless it is true. */
    FrameWriter flag(String name, boolean value) {
        return header(name, value ? "true" : null);
    }

    void property(String name, String value) {
        ByteBufUtil.writeUtf8(out, version.escape(name, true));
        value(value);
    }

    private void value(String value) {
        ByteBufUtil.writeUtf8(out.writeByte(':'), version.escape(value, false));
        out.writeByte('\n');
    }

    void end() {
        out.writeByte('\n').writeByte(0);
    }

    void end(ByteBuf body) {
        out.ensureWritable(body.readableBytes() + 2);
        out.writeByte('\n').writeBytes(body).writeByte(0);
    }
}
