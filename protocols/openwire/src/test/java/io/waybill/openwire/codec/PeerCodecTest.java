package io.waybill.openwire.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.openwire.codec.Id.ConsumerId;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PeerCodecTest {
    private static final MessageId ID = new MessageId("ID:host-1:1:1", 7);

    static Stream<PeerFrame> frames() {
        var message = new Message(
                ID,
                Destination.queue("q"),
                true,
                4,
                1,
                2,
                "g",
                3,
                "c",
                null,
                null,
                "u",
                Message.NO_BYTES,
                Message.NO_BYTES,
                new Body(Body.Kind.BYTES, false, new byte[] {1, 2}));
        Message travelled = BrokerPath.with(message, List.of("a", "b"), "ID:bridge:1:1", Destination.topic("t"));
        var temporary = new Destination(Destination.Kind.TEMPORARY_QUEUE, "ID:c:1");
        return Stream.of(
                new PeerFrame.Hello("id", "east", true, "name=NC"),
                new PeerFrame.ClientCommand(new Command.SessionInfo(new Id.SessionId("c", 1))),
                new PeerFrame.Advisory(
                        new ConsumerId("c", 1, 1),
                        Destination.topic("advice"),
                        ID,
                        new Command.DestinationInfo("c", temporary, false, List.of("a"))),
                new PeerFrame.Forward(5, true, travelled, 2, null),
                new PeerFrame.Forward(0, false, travelled, 2, new PeerFrame.TransferInfo(9, true)),
                new PeerFrame.Forward(
                        0,
                        false,
                        travelled.toBuilder()
                                .body(Body.encoded(Body.AMQP, new byte[] {3}))
                                .deliveryTimeMs(8)
                                .build(),
                        2,
                        new PeerFrame.TransferInfo(9, true)),
                new PeerFrame.Response(5, RemoteError.denial("no")),
                new PeerFrame.Fatal(RemoteError.denial("no")),
                new PeerFrame.Progress(new long[] {1, 2}, new long[] {3}),
                new PeerFrame.Blocked(new long[] {4, 5}),
                new PeerFrame.Forget(new long[] {Long.MAX_VALUE}),
                new PeerFrame.Inquiry(true, new long[0]),
                new PeerFrame.Verdict(new long[] {1}, new long[] {2}, new long[] {3}),
                new PeerFrame.Trouble("full"),
                new PeerFrame.HomeNews(new byte[] {1}, 7),
                new PeerFrame.Question(1, new byte[] {1}),
                new PeerFrame.Answer(1, new byte[0], "busy"));
    }

    @ParameterizedTest
    @MethodSource("frames")
    void aFrameIsReadAsItWasWrittenAndNoPartOfItIs(PeerFrame frame) {
        ByteBuf bytes = encode(frame);
        int length = bytes.getInt(0);
        var decoder = new PeerDecoder(WireFormat.NEWEST_VERSION);

        assertThat(decoder.decode(bytes, Integer.BYTES, length))
                .usingRecursiveComparison()
                .isEqualTo(frame);
        for (int cut = 0; cut < length; cut++) {
            int shorter = cut;
            assertThatThrownBy(() -> decoder.decode(bytes, Integer.BYTES, shorter))
                    .isInstanceOf(MalformedFrameException.class);
        }
    }

    /** Brokers of different versions share a network. */
    @Test
    void waybillsOwnFramesKeepTheirLayout() {
        assertThat(ByteBufUtil.hexDump(encode(new PeerFrame.Inquiry(true, new long[] {258}))))
                .isEqualTo("00000014" + "cb" + "0000000000" + "01" + "0100000008" + "0000000000000102");
    }

    private static ByteBuf encode(PeerFrame frame) {
        ByteBuf bytes = Unpooled.buffer();
        new PeerEncoder(WireFormat.NEWEST_VERSION).encode(frame, bytes);
        return bytes;
    }
}
