package io.waybill.openwire.codec;

import static io.waybill.openwire.codec.FieldWriter.absent;
import static io.waybill.openwire.codec.FieldWriter.bytes;
import static io.waybill.openwire.codec.FieldWriter.nested;
import static io.waybill.openwire.codec.FieldWriter.string;
import static io.waybill.openwire.codec.StructureWriter.header;

import io.netty.buffer.ByteBuf;
import io.waybill.core.message.Message;
import io.waybill.openwire.codec.Id.ConsumerId;
import io.waybill.openwire.codec.OutboundCommand.MessageDispatch;
import io.waybill.openwire.codec.PeerFrame.Advisory;
import io.waybill.openwire.codec.PeerFrame.AdvisoryAck;
import io.waybill.openwire.codec.PeerFrame.Forward;
import io.waybill.openwire.codec.PeerFrame.Hello;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes what a broker sends to another over a bridge. Not for use by two threads. */
public final class PeerEncoder {

    private static final int STANDARD_ACK = 2;

    private final int version;
    private final CommandEncoder asToAClient;
    private final StructureWriter structures;
    private final OpenWireMessageWriter messages;

    public PeerEncoder(int version) {
        this.version = version;
        asToAClient = new CommandEncoder(version);
        structures = new StructureWriter(version);
        messages = new OpenWireMessageWriter(version);
    }

    /** Appends one frame, with its size prefix. */
    public void encode(PeerFrame frame, ByteBuf out) {
        OutboundCommand usual = asOutbound(frame);
        if (usual != null) {
            asToAClient.encode(usual, out);
            return;
        }
        int sizeAt = out.writerIndex();
        out.writeInt(0);
        if (frame instanceof Forward forward) {
            forward(out, forward);
        } else if (frame instanceof Hello hello) {
            hello(header(out, StructureType.BROKER_INFO), hello);
        } else if (frame instanceof PeerFrame.ClientCommand client) {
            client(out, client.request().command());
        } else if (frame instanceof AdvisoryAck ack) {
            acknowledgement(header(out, StructureType.MESSAGE_ACK), ack);
        } else if (frame instanceof PeerFrame.DurableSubscriptions durables) {
            durables(header(out, PeerType.BROKER_SUBSCRIPTION_INFO), durables);
        } else {
            extension(out, frame);
        }
        out.setInt(sizeAt, out.writerIndex() - sizeAt - Integer.BYTES);
    }

    private static @Nullable OutboundCommand asOutbound(PeerFrame frame) {
        if (frame instanceof PeerFrame.Response response) {
            return response.failure() == null
                    ? new OutboundCommand.Response(response.requestId())
                    : new OutboundCommand.ExceptionResponse(response.requestId(), response.failure());
        } else if (frame instanceof PeerFrame.Fatal fatal) {
            return new OutboundCommand.ConnectionError(fatal.failure());
        } else if (frame instanceof Advisory advisory) {
            ConsumerId consumer = Objects.requireNonNull(advisory.consumer());
            Message envelope = OpenWireAdvisories.reporting(advisory.id(), advisory.topic(), advisory.subject());
            return new MessageDispatch(consumer, envelope, advisory.id().sequence(), 0, false, 0, 0, null);
        }
        return null;
    }

    private void forward(ByteBuf out, Forward forward) {
        PeerFrame.TransferInfo transfer = forward.transfer();
        int type = messages.type(forward.message());
        boolean withFormat = !forward.message().fitsFirstFormat();
        if (withFormat && transfer == null) {
            throw new IllegalArgumentException("only Waybill takes a message in its sender's format");
        }
        out.writeByte(transfer == null ? type : withFormat ? PeerType.TRANSFER_WITH_FORMAT : PeerType.TRANSFER);
        out.writeInt(forward.requestId()).writeBoolean(forward.responseRequired());
        if (transfer != null) {
            StructureWriter.nestedHeader(out.writeLong(transfer.number()).writeBoolean(transfer.fansOut()), type);
        }
        messages.fields(out, forward.message(), forward.deliveries());
        if (withFormat) {
            out.writeByte(forward.message().body().format())
                    .writeLong(forward.message().deliveryTimeMs());
        }
    }

    private static void hello(ByteBuf out, Hello hello) {
        string(nested(out, StructureType.BROKER_ID), hello.brokerId());
        string(out, ""); // brokerURL
        absent(out); // peerBrokerInfos
        string(out, hello.brokerName());
        out.writeZero(3); // slaveBroker, masterBroker, faultTolerantConfiguration
        out.writeBoolean(hello.duplex()).writeBoolean(true).writeLong(0); // networkConnection, connectionId
        absent(out); // brokerUploadUrl
        string(out, hello.properties());
    }

    private void client(ByteBuf out, Command command) {
        if (command == Command.Signal.KEEP_ALIVE) {
            header(out, StructureType.KEEP_ALIVE_INFO);
        } else if (command == Command.Signal.SHUTDOWN) {
            header(out, StructureType.SHUTDOWN_INFO);
        } else if (command instanceof Command.SessionInfo session) {
            string(
                    nested(header(out, StructureType.SESSION_INFO), StructureType.SESSION_ID),
                    session.id().connection());
            out.writeLong(session.id().value());
        } else {
            structures.fields(header(out, StructureWriter.type(command)), command);
        }
    }

    private void acknowledgement(ByteBuf out, AdvisoryAck ack) {
        StructureWriter.destination(out, ack.topic());
        absent(out); // transactionId
        StructureWriter.consumerId(out, ack.consumer());
        out.writeByte(STANDARD_ACK);
        absent(out); // firstMessageId
        messages.id(out, ack.last());
        out.writeInt(ack.count());
        if (version >= 7) {
            absent(out); // poisonCause
        }
    }

    private void durables(ByteBuf out, PeerFrame.DurableSubscriptions durables) {
        absent(out); // brokerId
        string(out, durables.brokerName());
        out.writeBoolean(true).writeShort(durables.subscriptions().size());
        durables.subscriptions().forEach(subscription -> messages.nest(out, subscription));
    }

    private static void extension(ByteBuf out, PeerFrame frame) {
        if (frame instanceof PeerFrame.Progress progress) {
            numbers(header(out, PeerType.PROGRESS), progress.stored(), progress.done());
        } else if (frame instanceof PeerFrame.Blocked blocked) {
            numbers(header(out, PeerType.BLOCKED), blocked.transfers());
        } else if (frame instanceof PeerFrame.Forget forget) {
            numbers(header(out, PeerType.FORGET), forget.transfers());
        } else if (frame instanceof PeerFrame.Inquiry inquiry) {
            numbers(header(out, PeerType.INQUIRY).writeBoolean(inquiry.recall()), inquiry.transfers());
        } else if (frame instanceof PeerFrame.Verdict verdict) {
            numbers(header(out, PeerType.VERDICT), verdict.done(), verdict.returned(), verdict.deliveries());
        } else if (frame instanceof PeerFrame.Trouble trouble) {
            string(header(out, PeerType.TROUBLE), trouble.reason());
        } else if (frame instanceof PeerFrame.HomeNews news) {
            bytes(header(out, PeerType.HOMES), news.report());
            out.writeLong(news.heardEpoch());
        } else if (frame instanceof PeerFrame.Question question) {
            bytes(out.writeByte(PeerType.QUESTION).writeInt(question.id()).writeBoolean(true), question.body());
        } else if (frame instanceof PeerFrame.Answer answer) {
            bytes(out.writeByte(PeerType.ANSWER).writeInt(answer.id()).writeBoolean(false), answer.body());
            string(out, answer.error());
        } else {
            throw new IllegalArgumentException("no encoding for " + frame);
        }
    }

    /** Each list travels as an array of bytes. */
    private static void numbers(ByteBuf out, long[]... lists) {
        for (long[] list : lists) {
            out.writeBoolean(true).writeInt(list.length * Long.BYTES);
            for (long number : list) {
                out.writeLong(number);
            }
        }
    }
}
