package io.waybill.openwire.session;

import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.TemporaryListener;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.openwire.codec.Command.ConsumerInfo;
import io.waybill.openwire.codec.Command.DestinationInfo;
import io.waybill.openwire.codec.Command.MessageAck;
import io.waybill.openwire.codec.Id.ConsumerId;
import io.waybill.openwire.codec.OpenWireAdvisories;
import io.waybill.openwire.codec.OutboundCommand;
import io.waybill.openwire.transport.OpenWireTransport;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The consumer by which a connection hears of temporary destinations; it refuses to send to any other. Its prefetch is
 * ignored, because an advisory that was held back would be overtaken by the request that names the destination.
 */
final class TemporaryAdvisories implements ConsumerEndpoint, TemporaryListener {

    private static final String PREFIX = "ActiveMQ.Advisory.";
    private static final Destination QUEUES = Destination.topic(PREFIX + "TempQueue");
    private static final Destination TOPICS = Destination.topic(PREFIX + "TempTopic");

    /** A client that falls this far behind is disconnected. The stock ones acknowledge every 751. */
    private static final int MAX_UNACKNOWLEDGED = 250_000;

    private final Session client;
    private final ConsumerId consumer;
    private final OpenWireTransport wire;
    private long sent;
    private int unacknowledged;
    private boolean open = true;

    TemporaryAdvisories(Session client, ConsumerId consumer, OpenWireTransport wire) {
        this.client = client;
        this.consumer = consumer;
        this.wire = wire;
        client.watchTemporaries(this);
    }

    /** Whether it is the consumer that every connection opens by itself, outside any session. */
    static boolean serves(ConsumerInfo info) {
        return info.id().session() == -1
                && Set.copyOf(info.destination().parts()).equals(Set.of(QUEUES, TOPICS));
    }

    @Override
    public void changed(Destination destination, String ownerConnectionId, boolean exists) {
        if (!open) {
            return;
        }
        if (++unacknowledged > MAX_UNACKNOWLEDGED) {
            wire.turnAway("it has left " + MAX_UNACKNOWLEDGED + " advisories unacknowledged");
            return;
        }
        long nowMs = System.currentTimeMillis();
        var change = new DestinationInfo(ownerConnectionId, destination, !exists);
        var id = new MessageId(consumer.toString(), ++sent);
        Message message = OpenWireAdvisories.reporting(id, destination.isTopic() ? TOPICS : QUEUES, change);
        wire.send(new OutboundCommand.MessageDispatch(consumer, message, sent, 0, false, nowMs, nowMs, null));
    }

    @Override
    public Match acknowledge(MessageAck ack, @Nullable Transaction transaction) {
        unacknowledged = Math.max(0, unacknowledged - Math.max(1, ack.count()));
        return Match.EXACT;
    }

    @Override
    public void pull(long timeoutMs) {
        // Nothing is ever held back.
    }

    @Override
    public void setPrefetch(int prefetch) {
        // Ignored, like the first one.
    }

    @Override
    public void close(long lastDelivered, boolean shared) {
        open = false;
        client.watchTemporaries(null);
    }
}
