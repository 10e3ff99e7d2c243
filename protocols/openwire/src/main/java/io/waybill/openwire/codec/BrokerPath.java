package io.waybill.openwire.codec;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ids of the brokers that have forwarded a message, the first one first. */
public final class BrokerPath {
    private BrokerPath() {}

    public static List<String> of(Message message) {
        return OpenWireExtras.decode(message.extras()).brokerPath();
    }

    /**
     * The message as this broker passes it on.
     *
     * @param producer the bridge's own, for a receiver that looks it up
     * @param movedFrom where it was first sent, if this broker has moved or copied it
     */
    public static Message with(
            Message message, List<String> path, @Nullable String producer, @Nullable Destination movedFrom) {
        if (message.extras().length == 0 && path.isEmpty() && producer == null && movedFrom == null) {
            return message;
        }
        OpenWireExtras extras = OpenWireExtras.decode(message.extras());
        Destination origin = movedFrom != null ? movedFrom : extras.originalDestination();
        return message.toBuilder()
                .extras(new OpenWireExtras(producer, origin, path, extras.blob(), null).encode())
                .build();
    }
}
