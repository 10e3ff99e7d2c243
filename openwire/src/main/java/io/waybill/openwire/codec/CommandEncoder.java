package io.waybill.openwire.codec;

import static io.waybill.openwire.codec.Fields.absent;
import static io.waybill.openwire.codec.Fields.bytes;
import static io.waybill.openwire.codec.Fields.nested;
import static io.waybill.openwire.codec.Fields.string;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.PropertyMap;
import io.waybill.openwire.codec.Command.DestinationInfo;
import io.waybill.openwire.codec.Id.ConsumerId;
import io.waybill.openwire.codec.Id.ProducerId;
import io.waybill.openwire.codec.Outbound.BrokerInfo;
import io.waybill.openwire.codec.Outbound.ConnectionError;
import io.waybill.openwire.codec.Outbound.EmptyDispatch;
import io.waybill.openwire.codec.Outbound.ExceptionResponse;
import io.waybill.openwire.codec.Outbound.MessageDispatch;
import io.waybill.openwire.codec.Outbound.ProducerAck;
import io.waybill.openwire.codec.Outbound.Response;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes what the broker sends to one connection. Not for use by two threads. */
public final class CommandEncoder {

    /** On reaching this many, all are forgotten and the busy ones come back. */
    private static final int MAX_REMEMBERED_PRODUCERS = 256;

    private record EncodedProducer(byte[] bytes, boolean numbered) {}

    private final int version;
    private final Map<String, EncodedProducer> producers = new HashMap<>();

    public CommandEncoder(int version) {
        this.version = version;
    }

    /** Appends one frame, with its size prefix. */
    public void encode(Outbound command, ByteBuf out) {
        int sizeAt = out.writerIndex();
        out.writeInt(0);
        if (command instanceof MessageDispatch dispatch) {
            dispatchHeader(out, dispatch.consumer(), dispatch.message().destination());
            message(out, dispatch);
            out.writeInt(dispatch.redeliveries());
        } else if (command instanceof Response response) {
            header(out, Type.RESPONSE).writeInt(response.requestId());
        } else if (command instanceof ProducerAck ack) {
            producerId(header(out, Type.PRODUCER_ACK), ack.producer());
            out.writeInt(ack.bytes());
        } else if (command instanceof EmptyDispatch empty) {
            dispatchHeader(out, empty.consumer(), empty.destination());
            absent(out);
            out.writeInt(0);
        } else if (command instanceof ExceptionResponse response) {
            failure(header(out, Type.EXCEPTION_RESPONSE).writeInt(response.requestId()), response.failure());
        } else if (command instanceof ConnectionError error) {
            failure(header(out, Type.CONNECTION_ERROR), error.failure());
            absent(out); // connectionId
        } else if (command instanceof BrokerInfo info) {
            brokerInfo(header(out, Type.BROKER_INFO), info);
        } else if (command == Outbound.Signal.KEEP_ALIVE) {
            header(out, Type.KEEP_ALIVE_INFO);
        } else {
            throw new IllegalArgumentException("no encoding for " + command);
        }
        out.setInt(sizeAt, out.writerIndex() - sizeAt - Integer.BYTES);
    }

    /** The broker never asks for a response, so its commands need no ids. */
    private static ByteBuf header(ByteBuf out, int type) {
        return out.writeByte(type).writeInt(0).writeBoolean(false);
    }

    private static ByteBuf nestedHeader(ByteBuf out, int type) {
        return header(out.writeBoolean(true), type);
    }

    private static void dispatchHeader(ByteBuf out, ConsumerId consumer, Destination destination) {
        string(nested(header(out, Type.MESSAGE_DISPATCH), Type.CONSUMER_ID), consumer.connection());
        out.writeLong(consumer.session()).writeLong(consumer.value());
        destination(out, destination);
    }

    private void message(ByteBuf out, MessageDispatch dispatch) {
        Message message = dispatch.message();
        Body body = message.body();
        Extras extras = Extras.decode(message.extras());
        EncodedProducer producer = producer(message.id().producer());
        Destination movedFrom = dispatch.originalDestination();
        // Versions 1 and 2 have no blob messages, so their clients get the headers alone.
        Body.Kind kind = body.kind() == Body.Kind.BLOB && version < 3 ? Body.Kind.NONE : body.kind();

        nestedHeader(out, Type.of(kind));
        out.writeBytes(extras.forwarder() == null ? producer.bytes : producer(extras.forwarder()).bytes);
        destination(out, message.destination());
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
        bytes(out, properties(dispatch));
        destinationInfo(out, dispatch.advisory());
        absent(out); // targetConsumerId
        out.writeBoolean(body.compressed()).writeInt(dispatch.redeliveries());
        brokerPath(out, extras.brokerPath());
        out.writeLong(0); // arrival
        string(out, message.userId());
        whatABrokerSets(out, dispatch);
        if (kind == Body.Kind.BLOB) {
            Extras.Blob blob = Objects.requireNonNullElse(extras.blob(), Extras.Blob.NONE);
            string(out, blob.url());
            string(out, blob.mimeType());
            out.writeBoolean(blob.deletedByBroker());
        }
    }

    private byte @Nullable [] properties(MessageDispatch dispatch) {
        byte[] properties = dispatch.message().properties();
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
        nested(out, Type.MESSAGE_ID);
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

    private static void producerId(ByteBuf out, ProducerId id) {
        string(nested(out, Type.PRODUCER_ID), id.connection());
        out.writeLong(id.value()).writeLong(id.session());
    }

    private static void destination(ByteBuf out, @Nullable Destination destination) {
        if (destination == null) {
            absent(out);
        } else {
            string(nested(out, Type.of(destination.kind())), destination.name());
        }
    }

    private static void destinationInfo(ByteBuf out, @Nullable DestinationInfo info) {
        if (info == null) {
            absent(out);
            return;
        }
        nestedHeader(out, Type.DESTINATION_INFO);
        if (info.connectionId() == null) {
            absent(out);
        } else {
            string(nested(out, Type.CONNECTION_ID), info.connectionId());
        }
        destination(out, info.destination());
        out.writeBoolean(info.remove()).writeLong(0); // timeout
        absent(out); // brokerPath
    }

    private static void brokerPath(ByteBuf out, List<String> path) {
        if (path.isEmpty()) {
            absent(out);
            return;
        }
        out.writeBoolean(true).writeShort(path.size());
        path.forEach(broker -> string(nested(out, Type.BROKER_ID), broker));
    }

    private static void failure(ByteBuf out, Failure failure) {
        string(out.writeBoolean(true), failure.className());
        string(out, failure.text());
    }

    private void brokerInfo(ByteBuf out, BrokerInfo info) {
        string(nested(out, Type.BROKER_ID), info.brokerId());
        string(out, info.brokerUrl());
        absent(out); // peerBrokerInfos
        string(out, info.brokerName());
        out.writeZero(2); // slaveBroker, masterBroker
        out.writeBoolean(info.promptAcks());
        if (version >= 2) {
            out.writeZero(2 + Long.BYTES); // duplexConnection, networkConnection, connectionId
        }
        if (version >= 3) {
            absent(out); // brokerUploadUrl
            absent(out); // networkProperties
        }
    }
}
