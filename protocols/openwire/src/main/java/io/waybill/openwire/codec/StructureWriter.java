package io.waybill.openwire.codec;

import static io.waybill.openwire.codec.FieldWriter.absent;
import static io.waybill.openwire.codec.FieldWriter.nested;
import static io.waybill.openwire.codec.FieldWriter.string;

import io.netty.buffer.ByteBuf;
import io.waybill.core.message.Destination;
import io.waybill.openwire.codec.Command.ConnectionInfo;
import io.waybill.openwire.codec.Command.ConsumerInfo;
import io.waybill.openwire.codec.Command.DestinationInfo;
import io.waybill.openwire.codec.Command.ProducerInfo;
import io.waybill.openwire.codec.Command.RemoveInfo;
import io.waybill.openwire.codec.Command.RemoveSubscriptionInfo;
import io.waybill.openwire.codec.Id.ConsumerId;
import io.waybill.openwire.codec.Id.ProducerId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes ids and destinations, and the commands of clients that a broker repeats to others. */
final class StructureWriter {
    private final int version;

    StructureWriter(int version) {
        this.version = version;
    }

    static int type(Command command) {
        if (command instanceof ConnectionInfo) {
            return StructureType.CONNECTION_INFO;
        } else if (command instanceof ProducerInfo) {
            return StructureType.PRODUCER_INFO;
        } else if (command instanceof ConsumerInfo) {
            return StructureType.CONSUMER_INFO;
        } else if (command instanceof RemoveInfo) {
            return StructureType.REMOVE_INFO;
        } else if (command instanceof RemoveSubscriptionInfo) {
            return StructureType.REMOVE_SUBSCRIPTION_INFO;
        } else if (command instanceof DestinationInfo) {
            return StructureType.DESTINATION_INFO;
        }
        throw new IllegalArgumentException("no encoding for " + command);
    }

    /** Appends all that follows the command's header. */
    void fields(ByteBuf out, Command command) {
        if (command instanceof ConnectionInfo info) {
            connectionInfo(out, info);
        } else if (command instanceof ProducerInfo info) {
            producerInfo(out, info);
        } else if (command instanceof ConsumerInfo info) {
            consumerInfo(out, info);
        } else if (command instanceof RemoveInfo info) {
            anyId(out, info.id());
            if (version >= 5) {
                out.writeLong(info.lastDelivered());
            }
        } else if (command instanceof RemoveSubscriptionInfo info) {
            absent(out); // connectionId
            string(out, info.subscriptionName());
            string(out, info.clientId());
        } else if (command instanceof DestinationInfo info) {
            connectionId(out, info.connectionId());
            destination(out, info.destination());
            out.writeBoolean(info.remove()).writeLong(0); // timeout
            brokerPath(out, info.brokerPath());
        } else {
            throw new IllegalArgumentException("no encoding for " + command);
        }
    }

    private void connectionInfo(ByteBuf out, ConnectionInfo info) {
        connectionId(out, info.connectionId());
        string(out, info.clientId());
        string(out, info.password());
        string(out, info.userName());
        absent(out); // brokerPath
        // brokerMasterConnector, manageable; clientMaster; faultTolerant, failoverReconnect
        out.writeZero(version >= 6 ? 5 : version >= 2 ? 3 : 2);
        if (version >= 8) {
            string(out, info.address());
        }
    }

    private void producerInfo(ByteBuf out, ProducerInfo info) {
        producerId(out, info.id());
        destination(out, info.destination());
        absent(out); // brokerPath
        out.writeZero(version >= 2 ? 1 : 0); // dispatchAsync
        if (version >= 3) {
            out.writeInt(info.windowBytes());
        }
    }

    private void consumerInfo(ByteBuf out, ConsumerInfo info) {
        consumerId(out, info.id());
        out.writeBoolean(info.browser());
        destination(out, info.destination());
        out.writeInt(info.prefetch()).writeInt(0).writeBoolean(true); // maximumPendingMessageLimit, dispatchAsync
        string(out, info.selector());
        if (version >= 10) {
            string(out, info.clientId());
        }
        string(out, info.subscriptionName());
        out.writeBoolean(info.noLocal()).writeBoolean(info.exclusive()).writeBoolean(info.retroactive());
        out.writeByte(info.priority());
        brokerPath(out, info.brokerPath());
        absent(out); // additionalPredicate
        out.writeBoolean(!info.brokerPath().isEmpty()); // networkSubscription
        out.writeZero(2); // optimizedAcknowledge, noRangeAcks
        if (version >= 4 && startArray(out, info.networkConsumerPath())) {
            info.networkConsumerPath().forEach(id -> consumerId(out, id));
        }
    }

    /** Starts a command that asks for no response, and so needs no id. */
    static ByteBuf header(ByteBuf out, int type) {
        return out.writeByte(type).writeInt(0).writeBoolean(false);
    }

    static ByteBuf nestedHeader(ByteBuf out, int type) {
        return header(out.writeBoolean(true), type);
    }

    static void destination(ByteBuf out, @Nullable Destination destination) {
        if (destination == null) {
            absent(out);
        } else {
            // A client parses what follows a question mark as options, and drops its connection if that fails.
            string(
                    nested(out, StructureType.of(destination.kind())),
                    destination.name().replace("?", "%3F"));
        }
    }

    static void producerId(ByteBuf out, ProducerId id) {
        string(nested(out, StructureType.PRODUCER_ID), id.connection());
        out.writeLong(id.value()).writeLong(id.session());
    }

    static void consumerId(ByteBuf out, ConsumerId id) {
        string(nested(out, StructureType.CONSUMER_ID), id.connection());
        out.writeLong(id.session()).writeLong(id.value());
    }

    static void brokerPath(ByteBuf out, List<String> path) {
        if (startArray(out, path)) {
            path.forEach(broker -> string(nested(out, StructureType.BROKER_ID), broker));
        }
    }

    private static void connectionId(ByteBuf out, @Nullable String id) {
        if (id == null) {
            absent(out);
        } else {
            string(nested(out, StructureType.CONNECTION_ID), id);
        }
    }

    private static void anyId(ByteBuf out, Id id) {
        if (id instanceof ConsumerId consumer) {
            consumerId(out, consumer);
        } else if (id instanceof ProducerId producer) {
            producerId(out, producer);
        } else if (id instanceof Id.SessionId session) {
            string(nested(out, StructureType.SESSION_ID), session.connection());
            out.writeLong(session.value());
        } else if (id instanceof Id.ConnectionId connection) {
            connectionId(out, connection.value());
        }
    }

    /** An empty array is sent as an absent one. Returns whether elements are to follow. */
    private static boolean startArray(ByteBuf out, List<?> elements) {
        out.writeBoolean(!elements.isEmpty());
        if (!elements.isEmpty()) {
            out.writeShort(elements.size());
        }
        return !elements.isEmpty();
    }
}
