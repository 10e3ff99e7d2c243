package io.waybill.openwire.codec;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.openwire.codec.Command.ConnectionInfo;
import io.waybill.openwire.codec.Command.ConsumerInfo;
import io.waybill.openwire.codec.Command.DestinationInfo;
import io.waybill.openwire.codec.Command.ProducerInfo;
import io.waybill.openwire.codec.Command.RemoveInfo;
import io.waybill.openwire.codec.Command.RemoveSubscriptionInfo;
import io.waybill.openwire.codec.Id.ConsumerId;
import io.waybill.openwire.codec.Id.ProducerId;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What an advisory reports, as nested maps under the names that ActiveMQ Classic's JSON has. */
public final class AdvisoryOutline {
    private final Map<String, Object> fields = new LinkedHashMap<>();

    private AdvisoryOutline() {}

    /** Null if the message is not an advisory. */
    public static @Nullable Map<String, Object> of(Message message) {
        OpenWireExtras.Structure structure =
                OpenWireExtras.decode(message.extras()).structure();
        return structure == null ? null : of(structure.read()).fields;
    }

    private static AdvisoryOutline of(Command command) {
        if (command instanceof ConnectionInfo info) {
            return with(
                    "ConnectionInfo",
                    with("connectionId", with("value", info.connectionId()))
                            .and("clientId", info.clientId())
                            .and("clientIp", info.address())
                            .and("userName", info.userName()));
        } else if (command instanceof ProducerInfo info) {
            return with(
                    "ProducerInfo",
                    with("producerId", id(info.id())).and("destination", destination(info.destination())));
        } else if (command instanceof ConsumerInfo info) {
            return with("ConsumerInfo", consumer(info));
        } else if (command instanceof RemoveInfo info) {
            return with(
                    "RemoveInfo",
                    with(
                            "objectId",
                            id(info.id()).and("@class", info.id().getClass().getSimpleName())));
        } else if (command instanceof RemoveSubscriptionInfo info) {
            return with(
                    "RemoveSubscriptionInfo",
                    with("clientId", info.clientId()).and("subscriptionName", info.subscriptionName()));
        } else if (command instanceof DestinationInfo info) {
            return with(
                    "DestinationInfo",
                    with("destination", destination(info.destination())).and("operationType", info.remove() ? 1 : 0));
        }
        Command.Send send = (Command.Send) command;
        return with(className(send.message()), message(send));
    }

    private static AdvisoryOutline consumer(ConsumerInfo info) {
        return with("consumerId", id(info.id()))
                .and("destination", destination(info.destination()))
                .and("prefetchSize", info.prefetch())
                .and("browser", info.browser())
                .and("selector", info.selector())
                .and("clientId", info.clientId())
                .and("subscriptionName", info.subscriptionName())
                .and("noLocal", info.noLocal())
                .and("exclusive", info.exclusive())
                .and("retroactive", info.retroactive())
                .and("priority", info.priority());
    }

    private static AdvisoryOutline message(Command.Send send) {
        Message message = send.message();
        return with(
                        "messageId",
                        with("producerId", id(ProducerId.parse(message.id().producer())))
                                .and("producerSequenceId", message.id().sequence())
                                .and("textView", message.id().text()))
                .and("destination", destination(message.destination()))
                .and("expiration", message.expiresAtMs())
                .and("timestamp", message.timestampMs())
                .and("correlationId", message.correlationId())
                .and("persistent", message.persistent())
                .and("type", message.type())
                .and("priority", message.priority())
                .and("groupID", message.group())
                .and("groupSequence", message.groupSequence());
    }

    private static String className(Message message) {
        return switch (message.body().kind()) {
            case NONE -> "ActiveMQMessage";
            case BYTES -> "ActiveMQBytesMessage";
            case TEXT -> "ActiveMQTextMessage";
            case MAP -> "ActiveMQMapMessage";
            case STREAM -> "ActiveMQStreamMessage";
            case OBJECT -> "ActiveMQObjectMessage";
            case BLOB -> "ActiveMQBlobMessage";
        };
    }

    private static @Nullable AdvisoryOutline destination(@Nullable Destination destination) {
        if (destination == null) {
            return null;
        }
        String type =
                "ActiveMQ" + (destination.isTemporary() ? "Temp" : "") + (destination.isTopic() ? "Topic" : "Queue");
        return with("@class", type).and("string", destination.name());
    }

    private static AdvisoryOutline id(Id id) {
        if (id instanceof ConsumerId consumer) {
            return with("connectionId", consumer.connection())
                    .and("sessionId", consumer.session())
                    .and("value", consumer.value());
        } else if (id instanceof ProducerId producer) {
            return with("connectionId", producer.connection())
                    .and("sessionId", producer.session())
                    .and("value", producer.value());
        }
        return with("value", ((Id.ConnectionId) id).value());
    }

    private static AdvisoryOutline with(String name, @Nullable Object value) {
        return new AdvisoryOutline().and(name, value);
    }

    private AdvisoryOutline and(String name, @Nullable Object value) {
        if (value != null) {
            fields.put(name, value instanceof AdvisoryOutline nested ? nested.fields : value);
        }
        return this;
    }
}
