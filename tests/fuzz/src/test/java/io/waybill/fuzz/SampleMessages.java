package io.waybill.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.Payload;
import io.waybill.core.message.PropertyMap;
import java.util.Map;
import java.util.TreeMap;

/** What several targets need of a message. */
final class SampleMessages {
    static final Destination ORDERS = Destination.queue("orders");
    static final Destination PRICES = Destination.topic("prices");

    private SampleMessages() {}

    static Message message(long number) {
        byte[] properties =
                PropertyMap.encode(new TreeMap<>(Map.of("make", "Volvo", "doors", 4, "price", 7.5, "used", true)));
        return new Message(
                new MessageId("ID:p:1:1", number),
                ORDERS,
                true,
                4,
                1,
                0,
                "g",
                1,
                "c",
                PRICES,
                "car",
                null,
                properties,
                Message.NO_BYTES,
                Payload.textBody("V70".getBytes(UTF_8)));
    }
}
