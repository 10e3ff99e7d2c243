package io.waybill.e2e.openwire;

import static io.waybill.support.waiting.Timeouts.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.RawConnection;
import io.waybill.support.client.TextReceiver;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.activemq.command.ActiveMQBytesMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.CommandTypes;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.SessionInfo;
import org.apache.activemq.util.ByteSequence;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Frames that no client should send cost their sender its connection, and nobody else anything. */
@WaybillOnly("About Waybill's own limits and log")
class BadInputIT extends EndToEnd {

    private static final int GIGABYTE = 1 << 30;

    private TextReceiver healthy;
    private RawConnection peer;

    @BeforeEach
    void connect() throws Exception {
        healthy = consume(queue);
        peer = rawConnection();
    }

    @Test
    void anotherProtocolIsTurnedAway() throws Exception {
        expectClosedAfter("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(UTF_8));
    }

    @Test
    void garbageInAFrameIsRefused() throws Exception {
        byte[] garbage = new byte[200];
        new Random(1).nextBytes(garbage);
        peer.logIn(0);

        expectClosedAfter(frame(CommandTypes.ACTIVEMQ_TEXT_MESSAGE, output -> output.write(garbage)));
    }

    @Test
    void anUnknownFrameTypeIsRefused() throws Exception {
        peer.logIn(0);

        expectClosedAfter(frame((byte) 200, BadInputIT::commandHeader));
    }

    @Test
    void aCommandBeforeTheHandshakeIsRefused() throws Exception {
        expectClosedAfter(peer.encode(new SessionInfo()));
    }

    @Test
    void aFrameCutShortByTheEndOfTheStreamDeliversNothing() throws Exception {
        byte[] whole = peer.logIn(0).encode(messageWith(new byte[1000]));

        peer.write(Arrays.copyOf(whole, whole.length - 500));
        peer.endOutput();

        expectClosedWithALoggedReason();
    }

    @Test
    void aFrameShorterThanItsFieldsIsRefused() throws Exception {
        byte[] whole = peer.logIn(0).encode(messageWith(new byte[1000]));

        expectClosedAfter(frame(whole[4], output -> output.write(whole, 5, 20)));
    }

    @ParameterizedTest
    @ValueSource(ints = {Integer.MAX_VALUE, GIGABYTE, -1})
    void anImpossibleFrameLengthIsRefusedWithoutWaitingForTheFrame(int length) throws Exception {
        peer.logIn(0);

        expectClosedAfter(ByteBuffer.allocate(8).putInt(length).array());
    }

    @Test
    void deepNestingIsRefused() throws Exception {
        peer.logIn(0);

        expectClosedAfter(frame(CommandTypes.REMOVE_INFO, output -> {
            for (int depth = 0; depth < 9000; depth++) {
                commandHeader(output);
                output.writeBoolean(true);
                output.writeByte(CommandTypes.REMOVE_INFO);
            }
        }));
    }

    @Test
    void aHandshakeThatClaimsMoreThanItsFrameHoldsIsRefused() throws Exception {
        expectClosedAfter(frame(CommandTypes.WIREFORMAT_INFO, output -> {
            output.writeBytes("ActiveMQ");
            output.writeInt(CommandTypes.PROTOCOL_VERSION);
            output.writeBoolean(true);
            output.writeInt(GIGABYTE);
        }));
    }

    @Test
    void aBodyThatClaimsMoreThanItsFrameHoldsIsRefused() throws Exception {
        String body = "a short body";
        byte[] frame = peer.logIn(0).encode(messageWith(body.getBytes(UTF_8)));
        int bodyOffset = new String(frame, ISO_8859_1).indexOf(body);

        expectClosedAfter(ByteBuffer.wrap(frame)
                .putInt(bodyOffset - Integer.BYTES, GIGABYTE)
                .array());
    }

    @Test
    void aClassNamedOnTheWireIsNotInstantiated(@TempDir Path folder) throws Exception {
        Path wouldBeCreated = folder.resolve("instantiated");
        peer.logIn(0);

        expectClosedAfter(frame(CommandTypes.EXCEPTION_RESPONSE, output -> {
            commandHeader(output);
            output.writeInt(1);
            output.writeBoolean(true);
            for (String classThenMessage : List.of("java.io.FileOutputStream", wouldBeCreated.toString())) {
                output.writeBoolean(true);
                output.writeUTF(classThenMessage);
            }
        }));

        assertThat(wouldBeCreated).doesNotExist();
    }

    private void expectClosedAfter(byte[] bytes) throws Exception {
        peer.write(bytes);
        expectClosedWithALoggedReason();
    }

    private void expectClosedWithALoggedReason() throws Exception {
        peer.expectClosedByBroker();
        await("a warning that names " + peer.address() + " and a reason")
                .until(() -> broker().log()
                        .lines()
                        .anyMatch(line -> line.matches(".*WARN.*" + peer.address() + "\\D.{10,}")));
        assertThat(broker().log()).doesNotContain("OutOfMemoryError", "StackOverflowError");
        healthy.client().sender(queue).send("unharmed");
        healthy.expect("unharmed");
    }

    private ActiveMQBytesMessage messageWith(byte[] body) {
        ActiveMQBytesMessage message = new ActiveMQBytesMessage();
        message.setMessageId(new MessageId("ID:raw:1:1", 1));
        message.setProducerId(message.getMessageId().getProducerId());
        message.setDestination(new ActiveMQQueue(queue));
        message.setContent(new ByteSequence(body));
        return message;
    }

    private static byte[] frame(byte type, Fields fields) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        fields.writeTo(new DataOutputStream(bytes));
        int length = 1 + bytes.size();
        return ByteBuffer.allocate(Integer.BYTES + length)
                .putInt(length)
                .put(type)
                .put(bytes.toByteArray())
                .array();
    }

    /** The command's id, and whether it wants a response. */
    private static void commandHeader(DataOutputStream output) throws IOException {
        output.writeInt(1);
        output.writeBoolean(false);
    }

    private interface Fields {
        void writeTo(DataOutputStream output) throws IOException;
    }
}
