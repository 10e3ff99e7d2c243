package io.waybill.openwire.codec;

import static io.waybill.openwire.codec.SampleCommands.NAME;
import static io.waybill.openwire.codec.SampleCommands.OUR_CONSUMER;
import static io.waybill.openwire.codec.SampleCommands.OUR_QUEUE;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.PropertyMap;
import jakarta.jms.InvalidClientIDException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.activemq.command.ActiveMQBlobMessage;
import org.apache.activemq.command.ActiveMQBytesMessage;
import org.apache.activemq.command.ActiveMQMapMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQObjectMessage;
import org.apache.activemq.command.ActiveMQStreamMessage;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.apache.activemq.command.BrokerInfo;
import org.apache.activemq.command.ConnectionError;
import org.apache.activemq.command.DataStructure;
import org.apache.activemq.command.ExceptionResponse;
import org.apache.activemq.command.KeepAliveInfo;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.command.ProducerAck;
import org.apache.activemq.command.Response;
import org.apache.activemq.util.ByteSequence;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass(name = "wire version {0}")
@ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
class CodecAgainstClassicTest {

    private final int version;
    private final ClassicCodec classic;
    private final CommandDecoder decoder;
    private final CommandEncoder encoder;

    CodecAgainstClassicTest(int version) {
        this.version = version;
        classic = new ClassicCodec(version);
        decoder = new CommandDecoder(version);
        encoder = new CommandEncoder(version);
    }

    @Test
    void everyCommandOfAClientIsUnderstood() {
        for (SampleCommands.Sample sample : SampleCommands.commands(version)) {
            sample.sent().setCommandId(77);
            sample.sent().setResponseRequired(true);
            assertThat(decode(sample.sent())).isEqualTo(new OpenWireRequest(77, true, sample.expected()));
        }
    }

    @Test
    void aMessageDecodesToTheCoresModel() throws Exception {
        var sent = SampleCommands.full(new ActiveMQBytesMessage());
        sent.setContent(new ByteSequence(new byte[] {1, 2, 3}));

        Message message = receive(sent);

        var expected = new Message(
                new MessageId(NAME + ":2:3", 7, version >= 10 ? "ID:seen-by-the-application" : null),
                OUR_QUEUE,
                true,
                9,
                1_700_000_000_000L,
                1_800_000_000_000L,
                "customer \0 € 📦",
                -1,
                "c".repeat(300),
                new Destination(Destination.Kind.TEMPORARY_QUEUE, NAME + ":1"),
                "order",
                "app",
                PropertyMap.encode(Map.of("nested", Map.of("list", List.of(1, 2L)))),
                Message.NO_BYTES,
                new Body(Body.Kind.BYTES, false, new byte[] {1, 2, 3}));
        assertThat(message).usingRecursiveComparison().ignoringFields("extras").isEqualTo(expected);
    }

    @Test
    void everyKindOfMessageIsDispatchedByteForByteAsClassicWould() throws Exception {
        var blob = new ActiveMQBlobMessage();
        blob.setRemoteBlobUrl("file:/blobs/1");
        blob.setMimeType("image/png");
        blob.setDeletedByBroker(true);
        for (ActiveMQMessage sent : List.of(
                new ActiveMQMessage(),
                new ActiveMQTextMessage(),
                new ActiveMQBytesMessage(),
                new ActiveMQMapMessage(),
                new ActiveMQStreamMessage(),
                new ActiveMQObjectMessage(),
                blob)) {
            if (sent instanceof ActiveMQBlobMessage && version < 3) {
                continue;
            }
            SampleCommands.full(sent).setContent(new ByteSequence(new byte[] {1, 2, 3}));
            sent.setCompressed(true);
            byte[] ours = encode(new OutboundCommand.MessageDispatch(
                    OUR_CONSUMER, receive(sent), 90, 2, version >= 10, 11, 12, null));

            sent.getMessageId().setBrokerSequenceId(90);
            sent.setRedeliveryCounter(2);
            sent.setJMSXGroupFirstForConsumer(true);
            sent.setBrokerInTime(11);
            sent.setBrokerOutTime(12);
            var theirs = new MessageDispatch();
            theirs.setConsumerId(SampleCommands.CONSUMER);
            theirs.setDestination(SampleCommands.QUEUE);
            theirs.setMessage(sent);
            theirs.setRedeliveryCounter(2);
            assertThat(ours).as(sent.getClass().getSimpleName()).isEqualTo(classic.marshal(theirs));
        }
    }

    @Test
    void everyClientCanTellTheFirstMessageOfAGroup() throws IOException {
        Message message = message(new MessageId("p:1:1", 1), null);
        var dispatch = (MessageDispatch)
                read(new OutboundCommand.MessageDispatch(OUR_CONSUMER, message, 1, 0, true, 0, 0, null));

        var received = dispatch.getMessage();
        Object flag = version >= 10
                ? received.isJMSXGroupFirstForConsumer()
                : received.getProperty("JMSXGroupFirstForConsumer");
        assertThat(flag).isEqualTo(true);
    }

    @Test
    void anOrdinaryMessageHasNoExtrasAndSharesItsNamesWithTheLastOne() {
        Message first = receive(SampleCommands.plain(new ActiveMQTextMessage()));
        Message second = receive(SampleCommands.plain(new ActiveMQTextMessage()));

        assertThat(first.extras()).isEmpty();
        assertThat(second.destination()).isSameAs(first.destination());
        assertThat(second.id().producer()).isSameAs(first.id().producer());
    }

    @Test
    void extrasAreStoredAlikeWhateverTheWireVersion() {
        var sent = SampleCommands.plain(new ActiveMQMessage());
        sent.setOriginalDestination(SampleCommands.QUEUE);
        sent.setBrokerPath(SampleCommands.PATH);

        assertThat(receive(sent).extras())
                .asHexString()
                .isEqualTo("4F01" + "6400066F7264657273" + "02000161" + "02000162");
    }

    @Test
    void aForwardedAdvisoryIsAccepted() {
        var sent = SampleCommands.plain(new ActiveMQMessage());
        sent.setDataStructure(SampleCommands.consumer(version).sent());
        sent.setUserID("after the advisory");

        assertThat(receive(sent).userId()).isEqualTo("after the advisory");
    }

    @Test
    void anIdFromAnotherProtocolComesBackUnchangedInAnAck() throws IOException {
        for (String producer : List.of("http", "stomp:7", "a:01:2", "a:b:c", "::", "", "ID:x:-1:1")) {
            var id = new MessageId(producer, 5);
            var ack = new MessageAck(dispatch(message(id, null)), MessageAck.STANDARD_ACK_TYPE, 1);

            assertThat(((Command.MessageAck) decode(ack).command()).last().sameMessage(id))
                    .as(producer)
                    .isTrue();
        }
    }

    @Test
    void aHeaderTooLongForTheWireIsCutBetweenCharacters() throws IOException {
        MessageDispatch dispatch = dispatch(message(new MessageId("p:1:1", 1), "a" + "€".repeat(30_000)));

        assertThat(dispatch.getMessage().getCorrelationId()).isEqualTo("a" + "€".repeat(21_844));
    }

    @Test
    void anAdvisoryCarriesWhatItReports() throws IOException {
        var temporary = new Destination(Destination.Kind.TEMPORARY_QUEUE, NAME + ":1");
        Message reported = receive(SampleCommands.plain(new ActiveMQTextMessage()));
        for (Command sent : List.of(
                new Command.DestinationInfo(NAME, temporary, true),
                new Command.ConnectionInfo(
                        NAME, "client", "user", "", false, version < 6, version >= 8 ? "tcp://127.0.0.1:1" : null),
                new Command.ProducerInfo(SampleCommands.OUR_PRODUCER, OUR_QUEUE, 0),
                SampleCommands.consumer(version).expected(),
                new Command.RemoveInfo(OUR_CONSUMER, Command.RemoveInfo.UNKNOWN),
                new Command.RemoveInfo(SampleCommands.OUR_PRODUCER, Command.RemoveInfo.UNKNOWN),
                new Command.RemoveInfo(new Id.ConnectionId(NAME), Command.RemoveInfo.UNKNOWN),
                new Command.RemoveSubscriptionInfo("client", "audit"),
                new Command.Send(SampleCommands.OUR_PRODUCER, null, reported, null))) {
            Message advisory = message(new MessageId("p:1:1", 1), null, OpenWireAdvisories.carrying(sent));

            DataStructure asClassicReadsIt = dispatch(advisory).getMessage().getDataStructure();

            assertThat(decode(asClassicReadsIt).command())
                    .usingRecursiveComparison()
                    .isEqualTo(sent);
        }
    }

    @Test
    void aNameIsNeverSentWithWhatAClientWouldParseAsOptions() throws IOException {
        var empty =
                (MessageDispatch) read(new OutboundCommand.EmptyDispatch(OUR_CONSUMER, Destination.queue("a?b=%%")));

        assertThat(empty.getDestination().getPhysicalName()).isEqualTo("a%3Fb=%%");
    }

    @Test
    void repliesAreUnderstoodByTheClient() throws IOException {
        assertThat(((Response) read(new OutboundCommand.Response(5))).getCorrelationId())
                .isEqualTo(5);
        assertThat(read(OutboundCommand.Signal.KEEP_ALIVE)).isInstanceOf(KeepAliveInfo.class);

        if (version >= 3) {
            var ack = (ProducerAck) read(new OutboundCommand.ProducerAck(SampleCommands.OUR_PRODUCER, 2048));
            assertThat(ack.getProducerId()).isEqualTo(SampleCommands.PRODUCER);
            assertThat(ack.getSize()).isEqualTo(2048);
        }

        var empty = (MessageDispatch) read(new OutboundCommand.EmptyDispatch(OUR_CONSUMER, OUR_QUEUE));
        assertThat(empty.getConsumerId()).isEqualTo(SampleCommands.CONSUMER);
        assertThat(empty.getMessage()).isNull();

        var broker = (BrokerInfo) read(new OutboundCommand.BrokerInfo("id", "east", "tcp://localhost:1", true));
        assertThat(broker.getBrokerId().getValue()).isEqualTo("id");
        assertThat(broker.getBrokerName()).isEqualTo("east");
        assertThat(broker.isFaultTolerantConfiguration()).isTrue();
    }

    @Test
    void failuresReachTheClientWithTheirTypes() throws IOException {
        // The 6.x client turns javax.jms names into its own only at the version it normally speaks.
        var failure = new RemoteError(
                version == 12 ? "javax.jms.InvalidClientIDException" : "java.lang.SecurityException", "no");
        Class<?> expected = version == 12 ? InvalidClientIDException.class : SecurityException.class;

        var response = (ExceptionResponse) read(new OutboundCommand.ExceptionResponse(5, failure));
        assertThat(response.getCorrelationId()).isEqualTo(5);
        assertThat(response.getException()).isInstanceOf(expected).hasMessage("no");
        assertThat(((ConnectionError) read(new OutboundCommand.ConnectionError(failure))).getException())
                .hasMessage("no");
    }

    private static Message message(MessageId id, String correlationId) {
        return message(id, correlationId, Message.NO_BYTES);
    }

    private static Message message(MessageId id, String correlationId, byte[] extras) {
        return new Message(
                id,
                OUR_QUEUE,
                true,
                4,
                0,
                0,
                null,
                0,
                correlationId,
                null,
                null,
                null,
                Message.NO_BYTES,
                extras,
                Body.NONE);
    }

    private MessageDispatch dispatch(Message message) throws IOException {
        return (MessageDispatch)
                read(new OutboundCommand.MessageDispatch(OUR_CONSUMER, message, 1, 0, false, 0, 0, null));
    }

    private Message receive(ActiveMQMessage sent) {
        return ((Command.Send) decode(sent).command()).message();
    }

    private OpenWireRequest decode(DataStructure command) {
        byte[] frame = classic.marshal(command);
        return decoder.decode(Unpooled.wrappedBuffer(frame), 4, frame.length - 4);
    }

    private byte[] encode(OutboundCommand command) {
        ByteBuf out = Unpooled.buffer();
        encoder.encode(command, out);
        assertThat(out.getInt(0)).isEqualTo(out.readableBytes() - 4);
        return ByteBufUtil.getBytes(out);
    }

    private Object read(OutboundCommand command) throws IOException {
        return classic.unmarshal(encode(command));
    }
}
