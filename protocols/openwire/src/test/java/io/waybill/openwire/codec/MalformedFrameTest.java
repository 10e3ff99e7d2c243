package io.waybill.openwire.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import jakarta.jms.JMSException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.activemq.command.ActiveMQBlobMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.apache.activemq.command.ConnectionError;
import org.apache.activemq.command.ExceptionResponse;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.util.ByteSequence;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MalformedFrameTest {

    private final ClassicCodec classic = new ClassicCodec(12);
    private final CommandDecoder decoder = new CommandDecoder(12);

    @ParameterizedTest(name = "wire version and seed {0}")
    @ValueSource(ints = {2, 6, 9, 12})
    void aMutatedFrameIsEitherRefusedOrFitToDispatch(int version) throws Exception {
        var random = new Random(version);
        var mutantDecoder = new CommandDecoder(version);
        var encoder = new CommandEncoder(version);
        List<byte[]> frames = validFrames(version);
        int refused = 0;
        int dispatched = 0;
        for (int round = 0; round < 100_000; round++) {
            byte[] frame = frames.get(random.nextInt(frames.size())).clone();
            for (int left = random.nextInt(3); left >= 0; left--) {
                frame[random.nextInt(frame.length)] =
                        (byte) (random.nextBoolean() ? random.nextInt() : random.nextInt(3) - 1);
            }
            Command command;
            try {
                command = mutantDecoder
                        .decode(Unpooled.wrappedBuffer(frame), 4, frame.length - 4)
                        .command();
            } catch (MalformedFrameException e) {
                refused++;
                continue;
            }
            if (command instanceof Command.Send send) {
                encoder.encode(
                        new OutboundCommand.MessageDispatch(
                                SampleCommands.OUR_CONSUMER, send.message(), 1, 0, false, 0, 0, null),
                        Unpooled.buffer());
                dispatched++;
            }
        }
        assertThat(refused).isPositive();
        assertThat(dispatched).isPositive();
    }

    @Test
    void noFieldIsReadFromBeyondTheFrame() throws JMSException {
        for (byte[] frame : validFrames(12)) {
            for (int length = 0; length < frame.length - 4; length++) {
                int cut = length;
                assertThatExceptionOfType(MalformedFrameException.class)
                        .isThrownBy(() -> decoder.decode(Unpooled.wrappedBuffer(frame), 4, cut));
            }
        }
    }

    @Test
    void aBodyThatClaimsMoreThanItsFrameIsRefusedBeforeAnythingIsAllocated() {
        var message = SampleCommands.plain(new ActiveMQMessage());
        message.setContent(new ByteSequence(ascii("body")));
        byte[] frame = classic.marshal(message);
        ByteBuffer.wrap(frame).putInt(indexOf(frame, "body") - 4, Integer.MAX_VALUE);

        assertRefused(frame, "claims 2147483647 bytes");
    }

    @Test
    void deeplyNestedCommandsAreRefused() {
        ActiveMQMessage message = null;
        for (int i = 0; i < 20; i++) {
            var outer = SampleCommands.plain(new ActiveMQMessage());
            outer.setDataStructure(message);
            message = outer;
        }
        assertRefused(classic.marshal(message), "nest more than 8 deep");
    }

    @Test
    void brokenPropertiesAreRefusedOnArrival() {
        var message = SampleCommands.plain(new ActiveMQMessage());
        message.setMarshalledProperties(new ByteSequence(new byte[] {0, 0, 0, 1, 0, 1, 'a', 99}));

        assertRefused(classic.marshal(message), "unknown type 99");
    }

    @Test
    void whatOnlyABrokerSendsIsRefused() {
        var error = new ConnectionError();
        error.setException(new RuntimeException());

        assertRefused(classic.marshal(error), "may not send an exception");
        assertRefused(classic.marshal(new ExceptionResponse(new RuntimeException())), "may not send an exception");
        assertRefused(classic.marshal(new MessageDispatch()), "command type 21");
    }

    @Test
    void aPoisonCauseIsKeptAsBoundedText() {
        var ack = (Command.MessageAck) decode(poisonAck("x".repeat(60_000))).command();

        assertThat(ack.poisonCause().toString())
                .startsWith("java.lang.Throwable: xxx")
                .hasSizeLessThan(4200);
    }

    @Test
    void aPoisonCauseWhoseClassNameIsNoNameIsRefused() {
        byte[] frame = poisonAck("text");
        frame[indexOf(frame, "lang")] = '/';

        assertRefused(frame, "not a class name");
    }

    private byte[] poisonAck(String text) {
        var ack = new MessageAck();
        ack.setAckType(MessageAck.POISON_ACK_TYPE);
        ack.setConsumerId(SampleCommands.CONSUMER);
        ack.setLastMessageId(new MessageId(SampleCommands.PRODUCER, 1));
        ack.setPoisonCause(new Throwable(text));
        return classic.marshal(ack);
    }

    private static List<byte[]> validFrames(int version) throws JMSException {
        var codec = new ClassicCodec(version);
        List<byte[]> frames = new ArrayList<>();
        SampleCommands.commands(version).forEach(sample -> frames.add(codec.marshal(sample.sent())));
        var text = SampleCommands.full(new ActiveMQTextMessage());
        text.setText("hello");
        text.setDataStructure(SampleCommands.consumer(12).sent());
        frames.add(codec.marshal(text));
        if (version >= 3) {
            frames.add(codec.marshal(SampleCommands.full(new ActiveMQBlobMessage())));
        }
        frames.add(codec.marshal(SampleCommands.plain(new ActiveMQMessage())));
        return frames;
    }

    private OpenWireRequest decode(byte[] frame) {
        return decoder.decode(Unpooled.wrappedBuffer(frame), 4, frame.length - 4);
    }

    private void assertRefused(byte[] frame, String reason) {
        assertThatExceptionOfType(MalformedFrameException.class)
                .isThrownBy(() -> decode(frame))
                .withMessageContaining(reason);
    }

    private static int indexOf(byte[] frame, String text) {
        ByteBuf needle = Unpooled.wrappedBuffer(ascii(text));
        return ByteBufUtil.indexOf(needle, Unpooled.wrappedBuffer(frame));
    }

    private static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }
}
