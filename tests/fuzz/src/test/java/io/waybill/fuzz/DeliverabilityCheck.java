package io.waybill.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.Unpooled;
import io.waybill.amqpmessage.OutboundAmqpMessage;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.routing.Addresses;
import io.waybill.core.message.Body;
import io.waybill.core.message.Message;
import io.waybill.openwire.codec.CommandEncoder;
import io.waybill.openwire.codec.Id.ConsumerId;
import io.waybill.openwire.codec.OutboundCommand.MessageDispatch;
import io.waybill.stomp.codec.FrameEncoder;
import io.waybill.stomp.codec.OutboundFrame.Dispatch;
import io.waybill.stomp.codec.StompVersion;
import java.io.IOException;
import java.util.Map;
import java.util.zip.DataFormatException;
import org.apache.activemq.openwire.OpenWireFormat;

/** A message that the broker accepts but cannot hand over would break every consumer that it is offered to. */
final class DeliverabilityCheck {
    private static final int MAX_INFLATED_BYTES = 64 << 10;
    private static final Map<Integer, OpenWireFormat> STOCK_CODECS =
            Map.of(1, new OpenWireFormat(1), 12, new OpenWireFormat(12));

    private DeliverabilityCheck() {}

    static void reachEveryKindOfConsumer(Message message) throws IOException {
        if (hasValidAddresses(message)) {
            overOpenWire(message, 1);
            overOpenWire(message, 12);
            overStomp(message);
            overAmqp(message);
        }
    }

    private static void overAmqp(Message message) {
        try {
            new OutboundAmqpMessage(message, message.destination(), null, 1, null).encode(0, MAX_INFLATED_BYTES);
        } catch (DataFormatException cannotBeConverted) {
            assertThat(message.body().format())
                    .as("the format of a message that AMQP cannot hold")
                    .isEqualTo(Body.CANONICAL);
            assertThat(message.body().length() > 0 || message.body().kind() == Body.Kind.BLOB)
                    .as("whether the body can be the cause")
                    .isTrue();
        }
    }

    private static void overOpenWire(Message message, int version) throws IOException {
        ByteBuf frame = Unpooled.buffer();
        new CommandEncoder(version, version >= 10)
                .encode(new MessageDispatch(new ConsumerId("c", 1, 1), message, 1, 0, true, 0, 0, null), frame);
        STOCK_CODECS.get(version).unmarshal(new ByteBufInputStream(frame));
        assertThat(frame.readableBytes())
                .as("bytes that the stock client left unread")
                .isZero();
    }

    private static void overStomp(Message message) {
        try {
            new FrameEncoder(StompVersion.V1_2, "c", MAX_INFLATED_BYTES, advisory -> null)
                    .encode(new Dispatch("s", "a", message, null, 0, false, null, null, null), Unpooled.buffer());
        } catch (IOException cannotBeShown) {
            assertThat(Dispatch.mayBeUnreadable(message)).isTrue();
        }
    }

    private static boolean hasValidAddresses(Message message) {
        try {
            Addresses.parts(message.destination());
            Addresses.checkReplyTo(message.replyTo());
            return true;
        } catch (Refusal refused) {
            return false;
        }
    }
}
