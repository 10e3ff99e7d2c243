package io.waybill.openwire.codec;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rare fields that only OpenWire has, as kept in {@link Message#extras()}.
 *
 * <p>The encoding is stored on disk and does not depend on the wire version: the byte {@code 'O'}, the format's
 * version, then pairs of a tag byte and a string as {@code DataOutput.writeUTF} writes it. Tags are never reused, and
 * a reader passes over those it does not know. An advisory ends with a tag of its own and its
 * structure. A message with none of these fields has no bytes at all.
 *
 * @param forwarder the producer that sent it, where that is not the one in its id
 */
record OpenWireExtras(
        @Nullable String forwarder,
        @Nullable Destination originalDestination,
        List<String> brokerPath,
        @Nullable Blob blob,
        @Nullable Structure structure) {

    /** What an advisory reports, kept as the newest clients are sent it. */
    static final class Structure {
        static final int VERSION = 12;

        private final byte[] nested;

        private Structure(byte[] nested) {
            this.nested = nested;
        }

        static Structure of(Command command) {
            ByteBuf out = Unpooled.buffer();
            new OpenWireMessageWriter(VERSION).nest(out, command);
            return new Structure(ByteBufUtil.getBytes(out));
        }

        byte[] nested() {
            return nested;
        }

        Command read() {
            return new CommandDecoder(VERSION).decodeNested(nested);
        }
    }

    /** Where the payload of a blob message is; the broker never fetches it. */
    record Blob(@Nullable String url, @Nullable String mimeType, boolean deletedByBroker) {

        static final Blob NONE = new Blob(null, null, false);
    }

    private static final OpenWireExtras NONE = new OpenWireExtras(null, null, List.of(), null, null);

    private static final byte OPENWIRE = 'O';
    private static final byte FORMAT_VERSION = 1;

    // The original destination's tag is its OpenWire type, 100 to 103.
    private static final int FORWARDER = 1;
    private static final int BROKER_IN_PATH = 2;
    private static final int BLOB_URL = 3;
    private static final int BLOB_MIME_TYPE = 4;
    private static final int BLOB_DELETED_BY_BROKER = 5;
    private static final int STRUCTURE = 6;

    byte[] encode() {
        if (forwarder == null
                && originalDestination == null
                && brokerPath.isEmpty()
                && blob == null
                && structure == null) {
            return Message.NO_BYTES;
        }
        ByteBuf out = Unpooled.buffer().writeByte(OPENWIRE).writeByte(FORMAT_VERSION);
        put(out, FORWARDER, forwarder);
        if (originalDestination != null) {
            put(out, StructureType.of(originalDestination.kind()), originalDestination.name());
        }
        brokerPath.forEach(broker -> put(out, BROKER_IN_PATH, broker));
        if (blob != null) {
            put(out, BLOB_URL, blob.url);
            put(out, BLOB_MIME_TYPE, blob.mimeType);
            put(out, BLOB_DELETED_BY_BROKER, blob.deletedByBroker ? "" : null);
        }
        if (structure != null) {
            out.writeByte(STRUCTURE);
            FieldWriter.bytes(out, structure.nested);
        }
        return ByteBufUtil.getBytes(out);
    }

    private static void put(ByteBuf out, int tag, @Nullable String value) {
        if (value != null) {
            FieldWriter.utf(out.writeByte(tag), value);
        }
    }

    /** Another protocol's extras mean nothing here, and read as none. */
    static OpenWireExtras decode(byte[] bytes) {
        if (bytes.length < 2 || bytes[0] != OPENWIRE || bytes[1] != FORMAT_VERSION) {
            return NONE;
        }
        var in = new FieldReader();
        in.open(Unpooled.wrappedBuffer(bytes), 2, bytes.length - 2);
        String forwarder = null;
        Destination originalDestination = null;
        List<String> brokerPath = new ArrayList<>();
        Blob blob = Blob.NONE;
        Structure structure = null;
        while (in.hasMore()) {
            int tag = in.uint8();
            if (tag == STRUCTURE) {
                structure = new Structure(FieldReader.required(in.bytes(), "an advisory's structure"));
                break;
            }
            String value = in.utf();
            switch (tag) {
                case FORWARDER -> forwarder = value;
                case BROKER_IN_PATH -> brokerPath.add(value);
                case BLOB_URL -> blob = new Blob(value, blob.mimeType, blob.deletedByBroker);
                case BLOB_MIME_TYPE -> blob = new Blob(blob.url, value, blob.deletedByBroker);
                case BLOB_DELETED_BY_BROKER -> blob = new Blob(blob.url, blob.mimeType, true);
                default -> {
                    Destination.Kind kind = StructureType.destinationKind(tag);
                    if (kind != null) {
                        originalDestination = new Destination(kind, value);
                    }
                }
            }
        }
        return new OpenWireExtras(
                forwarder, originalDestination, brokerPath, blob.equals(Blob.NONE) ? null : blob, structure);
    }
}
