package io.waybill.openwire.codec;

import static io.waybill.openwire.codec.FieldWriter.absent;
import static io.waybill.openwire.codec.FieldWriter.bytes;
import static io.waybill.openwire.codec.FieldWriter.nested;
import static io.waybill.openwire.codec.FieldWriter.string;
import static io.waybill.openwire.codec.StructureWriter.brokerPath;
import static io.waybill.openwire.codec.StructureWriter.destination;
import static io.waybill.openwire.codec.StructureWriter.nestedHeader;
import static io.waybill.openwire.codec.StructureWriter.producerId;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.PropertyMap;
import io.waybill.openwire.codec.Id.ConsumerId;
import io.waybill.openwire.codec.Id.ProducerId;
import io.waybill.openwire.codec.OutboundCommand.MessageDispatch;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes messages from the core's model. Not for use by two threads. */
final class OpenWireMessageWriter {
    /** On reaching this many, all are forgotten and the busy ones come back. */
    private static final int MAX_REMEMBERED_PRODUCERS = 256;

    private static final ConsumerId NOBODY = new ConsumerId("", 0, 0);

    private record EncodedProducer(byte[] bytes, boolean numbered) {}

    final EncodeCache<Destination> destinations = new EncodeCache<>(StructureWriter::destination);

    private final int version;
    private final StructureWriter structures;
    private final Map<String, EncodedProducer> producers = new HashMap<>();

    OpenWireMessageWriter(int version) {
        this.version = version;
        structures = new StructureWriter(version);
    }

    /** Appends the dispatch's message, in the form given, as a nested structure. */
    void write(ByteBuf out, Message message, MessageDispatch dispatch) {
        fields(nestedHeader(out, type(message)), message, dispatch);
    }

    int type(Message message) {
        return StructureType.of(kind(message.body()));
    }

    /** Versions 1 and 2 have no blob messages, so their clients get the headers alone. */
    private Body.Kind kind(Body body) {
        return body.kind() == Body.Kind.BLOB && version < 3 ? Body.Kind.NONE : body.kind();
    }

    /** Appends all that follows the header of a message that is sent, and not dispatched. */
    void fields(ByteBuf out, Message message, int redeliveries) {
        fields(out, message, new MessageDispatch(NOBODY, message, 0, redeliveries, false, 0, 0, null));
    }

    void id(ByteBuf out, MessageId id) {
        messageId(out, id, producer(id.producer()), 0);
    }

    private void fields(ByteBuf out, Message message, MessageDispatch dispatch) {
        Body body = message.body();
        OpenWireExtras extras = OpenWireExtras.decode(message.extras());
        EncodedProducer producer = producer(message.id().producer());
        Destination movedFrom = dispatch.originalDestination();

        out.writeBytes(extras.forwarder() == null ? producer.bytes : producer(extras.forwarder()).bytes);
        destinations.write(out, message.destination());
        absent(out); // transactionId
        destination(out, movedFrom != null ? movedFrom : extras.originalDestination());
        messageId(out, message.id(), producer, dispatch.brokerSequence());
        absent(out); // originalTransactionId
        string(out, message.group());
        out.writeInt(message.groupSequence());
        string(out, message.correlationId());
        out.writeBoolean(message.persistent()).writeLong(message.expiresAtMs()).writeByte(message.priority());
        destination(out, message.replyTo());
        out.writeLong(message.timestampMs());
        string(out, message.type());
        bytes(out, body.bytes());
        bytes(out, properties(message, dispatch));
        dataStructure(out, extras.structure());
        absent(out); // targetConsumerId
        out.writeBoolean(body.compressed()).writeInt(dispatch.redeliveries());
        brokerPath(out, extras.brokerPath());
        out.writeLong(0); // arrival
        string(out, message.userId());
        whatABrokerSets(out, dispatch);
        if (kind(body) == Body.Kind.BLOB) {
            OpenWireExtras.Blob blob = Objects.requireNonNullElse(extras.blob(), OpenWireExtras.Blob.NONE);
            string(out, blob.url());
            string(out, blob.mimeType());
            out.writeBoolean(blob.deletedByBroker());
        }
    }

    private byte @Nullable [] properties(Message message, MessageDispatch dispatch) {
        byte[] properties = message.properties();
        if (version < 10 && dispatch.firstInGroup()) {
            // Before it had a field of its own, clients looked for it here.
            return PropertyMap.with(properties, "JMSXGroupFirstForConsumer", true);
        }
        return properties.length == 0 ? null : properties;
    }

    private void whatABrokerSets(ByteBuf out, MessageDispatch dispatch) {
        out.writeZero(version >= 2 ? 2 : 1); // receivedByBridge, droppable
        if (version >= 3) {
            absent(out); // cluster
            out.writeLong(dispatch.brokerInTimeMs()).writeLong(dispatch.brokerOutTimeMs());
        }
        if (version >= 10) {
            out.writeBoolean(dispatch.firstInGroup());
        }
    }

    private void messageId(ByteBuf out, MessageId id, EncodedProducer producer, long brokerSequence) {
        nested(out, StructureType.MESSAGE_ID);
        if (version >= 10) {
            // Left to itself, the client would spell an unnumbered producer's id with the marker numbers in it.
            string(out, producer.numbered ? id.text() : id.toString());
        }
        out.writeBytes(producer.bytes).writeLong(id.sequence()).writeLong(brokerSequence);
    }

    private EncodedProducer producer(String text) {
        EncodedProducer encoded = producers.get(text);
        if (encoded == null) {
            if (producers.size() == MAX_REMEMBERED_PRODUCERS) {
                producers.clear();
            }
            ProducerId id = ProducerId.parse(text);
            ByteBuf bytes = Unpooled.buffer();
            producerId(bytes, id);
            encoded = new EncodedProducer(ByteBufUtil.getBytes(bytes), id.isNumbered());
            producers.put(text, encoded);
        }
        return encoded;
    }

    /** Appends what an advisory reports, which may be another message. */
    void nest(ByteBuf out, Command structure) {
        if (structure instanceof Command.Send send) {
            write(out, send.message(), new MessageDispatch(NOBODY, send.message(), 0, 0, false, 0, 0, null));
        } else {
            structures.fields(nestedHeader(out, StructureWriter.type(structure)), structure);
        }
    }

    private void dataStructure(ByteBuf out, OpenWireExtras.@Nullable Structure structure) {
        if (structure == null) {
            absent(out);
        } else if (version == OpenWireExtras.Structure.VERSION) {
            out.writeBytes(structure.nested());
        } else {
            nest(out, structure.read());
        }
    }
}
