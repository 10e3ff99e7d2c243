package io.waybill.openwire.codec;

import static io.waybill.openwire.codec.FieldReader.required;

import io.netty.buffer.ByteBuf;
import io.waybill.core.message.Body;
import io.waybill.core.message.Message;
import io.waybill.openwire.codec.Command.ConsumerInfo;
import io.waybill.openwire.codec.Command.Send;
import io.waybill.openwire.codec.Id.ConsumerId;
import io.waybill.openwire.codec.PeerFrame.Advisory;
import io.waybill.openwire.codec.PeerFrame.Forward;
import io.waybill.openwire.codec.PeerFrame.Hello;
import io.waybill.openwire.codec.PeerFrame.Response;
import io.waybill.openwire.codec.PeerFrame.TransferInfo;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads what another broker sends over a bridge. Not for use by two threads. */
public final class PeerDecoder {

    private final int version;
    private final CommandDecoder commands;
    private final FieldReader in;
    private final StructureReader structures;

    public PeerDecoder(int version) {
        this.version = version;
        commands = new CommandDecoder(version);
        in = commands.in;
        structures = commands.structures;
    }

    /** Whether the frame that lies at {@code start} is the one with which a broker introduces itself. */
    public static boolean isHello(ByteBuf buffer, int start) {
        return buffer.getUnsignedByte(start) == StructureType.BROKER_INFO;
    }

    /**
     * Decodes the frame that lies at {@code start}, after its size prefix. The result shares nothing with the buffer.
     *
     * @throws MalformedFrameException and nothing else, whatever the bytes are
     */
    public PeerFrame decode(ByteBuf buffer, int start, int length) {
        in.open(buffer, start, length);
        PeerFrame frame = frame(in.uint8(), in.int32(), in.flag());
        in.expectEnd();
        return frame;
    }

    private PeerFrame frame(int type, int id, boolean responseRequired) {
        return switch (type) {
            case StructureType.BROKER_INFO -> hello();
            case StructureType.MESSAGE_DISPATCH -> dispatch();
            case StructureType.RESPONSE -> new Response(in.int32(), null);
            case StructureType.EXCEPTION_RESPONSE -> new Response(in.int32(), failure());
            case StructureType.CONNECTION_ERROR -> {
                var fatal = new PeerFrame.Fatal(failure());
                structures.connectionId();
                yield fatal;
            }
            case PeerType.BROKER_SUBSCRIPTION_INFO -> durables();
            case PeerType.TRANSFER, PeerType.TRANSFER_WITH_FORMAT -> {
                var transfer = new TransferInfo(in.int64(), in.flag());
                Message message = nestedMessage().message();
                yield forward(
                        id, responseRequired, type == PeerType.TRANSFER ? message : withFormat(message), transfer);
            }
            case PeerType.PROGRESS -> new PeerFrame.Progress(numbers(), numbers());
            case PeerType.BLOCKED -> new PeerFrame.Blocked(numbers());
            case PeerType.FORGET -> new PeerFrame.Forget(numbers());
            case PeerType.INQUIRY -> new PeerFrame.Inquiry(in.flag(), numbers());
            case PeerType.VERDICT -> verdict();
            case PeerType.TROUBLE -> new PeerFrame.Trouble(in.string());
            case PeerType.HOMES -> new PeerFrame.HomeNews(required(in.bytes(), "a report"), in.int64());
            case PeerType.QUESTION -> new PeerFrame.Question(id, required(in.bytes(), "a question"));
            case PeerType.ANSWER -> new PeerFrame.Answer(id, required(in.bytes(), "an answer"), in.string());
            default -> client(new OpenWireRequest(id, responseRequired, commands.command(type)));
        };
    }

    private PeerFrame client(OpenWireRequest request) {
        if (!(request.command() instanceof Send send)) {
            return new PeerFrame.ClientCommand(request);
        }
        return send.structure() != null && !request.responseRequired()
                ? advisory(null, send)
                : forward(request.id(), request.responseRequired(), send.message(), null);
    }

    private Forward forward(int id, boolean responseRequired, Message message, @Nullable TransferInfo transfer) {
        return new Forward(id, responseRequired, message, commands.messages.lastRedeliveries(), transfer);
    }

    private Message withFormat(Message message) {
        byte format = (byte) in.int8();
        Body body = format == Body.CANONICAL
                ? message.body()
                : Body.encoded(format, required(message.body().bytes(), "a message in its sender's format"));
        return message.toBuilder().body(body).deliveryTimeMs(in.int64()).build();
    }

    private Advisory dispatch() {
        ConsumerId consumer = structures.consumerId();
        structures.destination();
        Send send = nestedMessage();
        in.skip(Integer.BYTES); // redeliveryCounter
        return advisory(consumer, send);
    }

    private static Advisory advisory(@Nullable ConsumerId consumer, Send send) {
        Message envelope = send.message();
        return new Advisory(
                consumer, envelope.destination(), envelope.id(), required(send.structure(), "an advisory's structure"));
    }

    private Send nestedMessage() {
        if (commands.nestedCommand() instanceof Send send) {
            return send;
        }
        throw new MalformedFrameException("a frame that should carry a message has none");
    }

    private Hello hello() {
        String id = required(structures.brokerId(), "a broker's id");
        in.skipString(); // brokerURL
        for (int left = in.arrayLength(); left > 0; left--) {
            commands.nestedCommand(); // peerBrokerInfos
        }
        String name = required(in.string(), "a broker's name");
        if (version < 3) {
            throw new MalformedFrameException("a bridge needs OpenWire version 3 or later, and this is " + version);
        }
        in.skip(3); // slaveBroker, masterBroker, faultTolerantConfiguration
        boolean duplex = in.flag();
        in.skip(1 + Long.BYTES); // networkConnection, connectionId
        in.skipString(); // brokerUploadUrl
        return new Hello(id, name, duplex, in.string());
    }

    private PeerFrame.DurableSubscriptions durables() {
        structures.brokerId();
        String name = required(in.string(), "a broker's name");
        List<ConsumerInfo> subscriptions = new ArrayList<>();
        for (int left = in.arrayLength(); left > 0; left--) {
            if (!(commands.nestedCommand() instanceof ConsumerInfo info)) {
                throw new MalformedFrameException("a list of subscriptions holds something else");
            }
            subscriptions.add(info);
        }
        return new PeerFrame.DurableSubscriptions(name, subscriptions);
    }

    private PeerFrame.Verdict verdict() {
        var verdict = new PeerFrame.Verdict(numbers(), numbers(), numbers());
        if (verdict.returned().length != verdict.deliveries().length) {
            throw new MalformedFrameException(
                    "a verdict does not count the deliveries of each transfer that it returns");
        }
        return verdict;
    }

    private RemoteError failure() {
        return required(structures.failure(), "an exception");
    }

    private long[] numbers() {
        byte[] bytes = required(in.bytes(), "a list of numbers");
        long[] numbers = new long[bytes.length / Long.BYTES];
        ByteBuffer.wrap(bytes).asLongBuffer().get(numbers);
        return numbers;
    }
}
