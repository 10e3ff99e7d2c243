package io.waybill.openwire.codec;

import static io.waybill.openwire.codec.FieldWriter.absent;
import static io.waybill.openwire.codec.FieldWriter.bytes;
import static io.waybill.openwire.codec.FieldWriter.nested;
import static io.waybill.openwire.codec.FieldWriter.string;
import static io.waybill.openwire.codec.StructureWriter.consumerId;
import static io.waybill.openwire.codec.StructureWriter.destination;
import static io.waybill.openwire.codec.StructureWriter.header;
import static io.waybill.openwire.codec.StructureWriter.producerId;

import io.netty.buffer.ByteBuf;
import io.waybill.body.MessageFormats;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.openwire.codec.Id.ConsumerId;
import io.waybill.openwire.codec.OutboundCommand.BrokerInfo;
import io.waybill.openwire.codec.OutboundCommand.ConnectionError;
import io.waybill.openwire.codec.OutboundCommand.EmptyDispatch;
import io.waybill.openwire.codec.OutboundCommand.ExceptionResponse;
import io.waybill.openwire.codec.OutboundCommand.MessageDispatch;
import io.waybill.openwire.codec.OutboundCommand.ProducerAck;
import io.waybill.openwire.codec.OutboundCommand.Response;
import java.util.HexFormat;
import java.util.List;

/** Writes what the broker sends to one connection. Not for use by two threads. */
public final class CommandEncoder {

    private static final int XA_OK = 0;
    private static final int XA_RDONLY = 3;

    private final int version;
    private final boolean toJavaClient;
    private final OpenWireMessageWriter messages;
    private final EncodeCache<ConsumerId> consumers = new EncodeCache<>(StructureWriter::consumerId);

    public CommandEncoder(int version) {
        this(version, false);
    }

    public CommandEncoder(int version, boolean toJavaClient) {
        this.version = version;
        this.toJavaClient = toJavaClient;
        messages = new OpenWireMessageWriter(version);
    }

    /** Appends one frame, with its size prefix. */
    public void encode(OutboundCommand command, ByteBuf out) {
        int sizeAt = out.writerIndex();
        out.writeInt(0);
        if (command instanceof MessageDispatch dispatch) {
            dispatchHeader(out, dispatch.consumer(), dispatch.message().destination());
            Message canonical = MessageFormats.canonical(dispatch.message());
            messages.write(out, toJavaClient ? JavaClientText.respelt(canonical) : canonical, dispatch);
            out.writeInt(dispatch.redeliveries());
        } else if (command instanceof Response response) {
            header(out, StructureType.RESPONSE).writeInt(response.requestId());
        } else if (command instanceof ProducerAck ack) {
            producerId(header(out, StructureType.PRODUCER_ACK), ack.producer());
            out.writeInt(ack.bytes());
        } else if (command instanceof OutboundCommand.ConsumerControl control) {
            header(out, StructureType.CONSUMER_CONTROL);
            if (version >= 6) {
                absent(out); // destination
            }
            out.writeBoolean(false); // close
            consumerId(out, control.consumer());
            out.writeInt(control.prefetch());
            out.writeZero(version >= 2 ? 3 : 0); // flush, start, stop
        } else if (command instanceof EmptyDispatch empty) {
            dispatchHeader(out, empty.consumer(), empty.destination());
            absent(out);
            out.writeInt(0);
        } else if (command instanceof ExceptionResponse response) {
            failure(header(out, StructureType.EXCEPTION_RESPONSE).writeInt(response.requestId()), response.failure());
        } else if (command instanceof ConnectionError error) {
            failure(header(out, StructureType.CONNECTION_ERROR), error.failure());
            absent(out); // connectionId
        } else if (command instanceof OutboundCommand.Vote vote) {
            header(out, StructureType.INTEGER_RESPONSE)
                    .writeInt(vote.requestId())
                    .writeInt(vote.readOnly() ? XA_RDONLY : XA_OK);
        } else if (command instanceof OutboundCommand.InDoubt inDoubt) {
            branches(header(out, StructureType.DATA_ARRAY_RESPONSE).writeInt(inDoubt.requestId()), inDoubt.branches());
        } else if (command instanceof BrokerInfo info) {
            brokerInfo(header(out, StructureType.BROKER_INFO), info);
        } else if (command instanceof OutboundCommand.ClusterNodes nodes) {
            header(out, StructureType.CONNECTION_CONTROL).writeZero(5); // close, exit, faultTolerant, resume, suspend
            string(out, String.join(",", nodes.addresses()));
            absent(out); // reconnectTo
            out.writeBoolean(false); // rebalanceConnection
            if (version >= 8) {
                absent(out); // token
            }
        } else if (command == OutboundCommand.Signal.KEEP_ALIVE) {
            header(out, StructureType.KEEP_ALIVE_INFO);
        } else {
            throw new IllegalArgumentException("no encoding for " + command);
        }
        out.setInt(sizeAt, out.writerIndex() - sizeAt - Integer.BYTES);
    }

    private void dispatchHeader(ByteBuf out, ConsumerId consumer, Destination destination) {
        consumers.write(header(out, StructureType.MESSAGE_DISPATCH), consumer);
        messages.destinations.write(out, destination);
    }

    private static void branches(ByteBuf out, List<TransactionId.Xa> branches) {
        out.writeBoolean(true).writeShort(branches.size());
        for (TransactionId.Xa xid : branches) {
            nested(out, StructureType.XA_TRANSACTION_ID).writeInt(xid.format());
            bytes(out, HexFormat.of().parseHex(xid.globalId()));
            bytes(out, HexFormat.of().parseHex(xid.branch()));
        }
    }

    private static void failure(ByteBuf out, RemoteError failure) {
        string(out.writeBoolean(true), failure.className());
        string(out, failure.text());
    }

    private void brokerInfo(ByteBuf out, BrokerInfo info) {
        string(nested(out, StructureType.BROKER_ID), info.brokerId());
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
