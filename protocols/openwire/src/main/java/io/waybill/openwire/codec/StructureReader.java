package io.waybill.openwire.codec;

import static io.waybill.openwire.codec.FieldReader.required;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.openwire.codec.Id.ConnectionId;
import io.waybill.openwire.codec.Id.ConsumerId;
import io.waybill.openwire.codec.Id.ProducerId;
import io.waybill.openwire.codec.Id.SessionId;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the small structures nested in commands. Each field admits only its own type, so none of them can recurse. */
final class StructureReader {

    /** Ids are repeated in every record and log line about their owner. The stock clients' are under 100. */
    static final int MAX_ID_CHARS = 1024;

    private static final int MAX_BROKER_PATH = 256;
    private static final int MAX_XID_PART_BYTES = 1024;
    private static final Pattern CLASS_NAME = Pattern.compile("[\\p{L}_$][\\p{L}\\p{N}_$.+`:]{0,511}");

    private final FieldReader in;
    private final int version;
    private final DecodeCache<String> connections;
    private final DecodeCache<ProducerId> producers;
    private final DecodeCache<ConsumerId> consumers;
    private final Map<Destination.Kind, DecodeCache<Destination>> destinations = new EnumMap<>(Destination.Kind.class);

    StructureReader(FieldReader in, int version) {
        this.in = in;
        this.version = version;
        connections = new DecodeCache<>(in, this::idText);
        producers = new DecodeCache<>(in, this::producerFields);
        consumers = new DecodeCache<>(in, this::consumerFields);
    }

    @Nullable
    Destination destination() {
        int type = in.nestedType();
        if (type == StructureType.NULL) {
            return null;
        }
        Destination.Kind kind = StructureType.destinationKind(type);
        if (kind == null) {
            throw misplaced(type, "a destination");
        }
        DecodeCache<Destination> recent = destinations.get(kind);
        if (recent == null) {
            recent = new DecodeCache<>(in, () -> new Destination(kind, destinationName()));
            destinations.put(kind, recent);
        }
        return recent.read(in.peekStringBytes());
    }

    /** A client cannot read back a blank name, so one in a reply-to would break every consumer it reached. */
    private String destinationName() {
        String name = required(in.string(), "a destination's name");
        if (name.trim().isEmpty()) {
            throw new MalformedFrameException("a destination's name is blank");
        }
        return name;
    }

    @Nullable
    String connectionId() {
        return present(StructureType.CONNECTION_ID, "a connection id") ? connections.read(in.peekStringBytes()) : null;
    }

    @Nullable
    ProducerId producerId() {
        return present(StructureType.PRODUCER_ID, "a producer id")
                ? producers.read(in.peekStringBytes() + 2 * Long.BYTES)
                : null;
    }

    @Nullable
    ConsumerId consumerId() {
        return present(StructureType.CONSUMER_ID, "a consumer id")
                ? consumers.read(in.peekStringBytes() + 2 * Long.BYTES)
                : null;
    }

    Id anyId() {
        int type = in.nestedType();
        return switch (type) {
            case StructureType.CONNECTION_ID -> new ConnectionId(idText());
            case StructureType.SESSION_ID -> new SessionId(idText(), in.int64());
            case StructureType.CONSUMER_ID -> consumerFields();
            case StructureType.PRODUCER_ID -> producerFields();
            default -> throw misplaced(type, "an id");
        };
    }

    private ProducerId producerFields() {
        String connection = idText();
        long value = in.int64();
        return ProducerId.of(connection, in.int64(), value);
    }

    private ConsumerId consumerFields() {
        return new ConsumerId(idText(), in.int64(), in.int64());
    }

    private String idText() {
        String text = required(in.string(), "an id's text");
        if (text.length() > MAX_ID_CHARS) {
            throw new MalformedFrameException("an id is longer than " + MAX_ID_CHARS + " characters");
        }
        return text;
    }

    @Nullable
    MessageId messageId() {
        if (!present(StructureType.MESSAGE_ID, "a message id")) {
            return null;
        }
        String text = version >= 10 ? in.string() : null;
        ProducerId producer = required(producerId(), "a message id's producer");
        var id = new MessageId(producer.text(), in.int64(), text);
        in.skip(Long.BYTES); // brokerSequenceId
        return id;
    }

    @Nullable
    TransactionId transactionId() {
        int type = in.nestedType();
        return switch (type) {
            case StructureType.NULL -> null;
            case StructureType.LOCAL_TRANSACTION_ID -> {
                long value = in.int64();
                yield new TransactionId.Local(required(connectionId(), "a transaction's connection id"), value);
            }
            case StructureType.XA_TRANSACTION_ID -> new TransactionId.Xa(in.int32(), xidPart(), xidPart());
            default -> throw misplaced(type, "a transaction id");
        };
    }

    private String xidPart() {
        byte[] part = Objects.requireNonNullElse(in.bytes(), Message.NO_BYTES);
        if (part.length > MAX_XID_PART_BYTES) {
            throw new MalformedFrameException("part of an XA id is longer than " + MAX_XID_PART_BYTES + " bytes");
        }
        return HexFormat.of().formatHex(part);
    }

    @Nullable
    String brokerId() {
        return present(StructureType.BROKER_ID, "a broker id") ? idText() : null;
    }

    List<String> brokerPath() {
        int length = in.arrayLength();
        if (length == 0) {
            return List.of();
        }
        if (length > MAX_BROKER_PATH) {
            throw MalformedFrameException.overLimit("a broker path is longer than " + MAX_BROKER_PATH + " brokers");
        }
        List<String> path = new ArrayList<>(length);
        for (int i = 0; i < length; i++) {
            path.add(required(brokerId(), "a broker in a path"));
        }
        return path;
    }

    /** Stack traces are never agreed to, so an exception is its class name and its text. */
    @Nullable
    RemoteError failure() {
        if (!in.flag()) {
            return null;
        }
        // The C++ and .NET clients may leave the name out.
        String className = Objects.requireNonNullElse(in.string(), "");
        if (!className.isEmpty() && !CLASS_NAME.matcher(className).matches()) {
            throw new MalformedFrameException("an exception's class name is not a class name");
        }
        return new RemoteError(
                className.isEmpty() ? "java.lang.Throwable" : className, Objects.requireNonNullElse(in.string(), ""));
    }

    /** Whether the structure is there, leaving its fields to be read next. */
    boolean present(int expected, String what) {
        int type = in.nestedType();
        if (type != StructureType.NULL && type != expected) {
            throw misplaced(type, what);
        }
        return type == expected;
    }

    private static MalformedFrameException misplaced(int type, String expected) {
        return new MalformedFrameException("a structure of type " + type + " stands where " + expected + " belongs");
    }
}
