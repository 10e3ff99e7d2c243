package io.waybill.openwire.codec;

import io.waybill.core.engine.api.AdvisoryFormat;
import io.waybill.core.engine.api.BrokerEvent;
import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Demand;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.openwire.codec.Command.RemoveInfo;
import io.waybill.openwire.codec.Id.ConsumerId;
import io.waybill.openwire.codec.Id.ProducerId;
import java.util.List;

/** Gives advisory messages the data structures that ActiveMQ's clients and bridges look for. */
public final class OpenWireAdvisories implements AdvisoryFormat {

    @Override
    public byte[] extras(BrokerEvent advisory) {
        return carrying(structure(advisory));
    }

    /** An advisory that reports this command, and has nothing else. */
    public static Message reporting(MessageId id, Destination topic, Command structure) {
        return Message.builder(id, topic)
                .priority(0)
                .type("Advisory")
                .extras(carrying(structure))
                .build();
    }

    /** The extras of a message that reports this command. */
    public static byte[] carrying(Command structure) {
        return new OpenWireExtras(null, null, List.of(), null, OpenWireExtras.Structure.of(structure)).encode();
    }

    private static Command structure(BrokerEvent advisory) {
        if (advisory instanceof BrokerEvent.Connected connected) {
            ClientInfo client = connected.client();
            return new Command.ConnectionInfo(
                    client.connectionId(), client.clientId(), client.user(), "", false, false, client.address());
        } else if (advisory instanceof BrokerEvent.Disconnected gone) {
            return removal(new Id.ConnectionId(gone.client().connectionId()));
        } else if (advisory instanceof BrokerEvent.ProducerAdded added) {
            return new Command.ProducerInfo(ProducerId.parse(added.producerId()), added.destination(), 0);
        } else if (advisory instanceof BrokerEvent.ProducerRemoved gone) {
            return removal(ProducerId.parse(gone.producerId()));
        } else if (advisory instanceof BrokerEvent.ConsumerAdded added) {
            return consumer(added.client(), added.subscription());
        } else if (advisory instanceof BrokerEvent.ConsumerRemoved gone) {
            return removal(ConsumerId.parse(gone.subscription().consumerId()));
        } else if (advisory instanceof BrokerEvent.Unsubscribed gone) {
            return new Command.RemoveSubscriptionInfo(gone.clientId(), gone.name());
        } else if (advisory instanceof BrokerEvent.DestinationAdded added) {
            return destination(added.destination(), false);
        } else if (advisory instanceof BrokerEvent.DestinationRemoved gone) {
            return destination(gone.destination(), true);
        }
        Message message = advisory instanceof BrokerEvent.Expired expired
                ? expired.message()
                : ((BrokerEvent.DeadLettered) advisory).message();
        return new Command.Send(ProducerId.parse(message.id().producer()), null, message.withoutBody(), null);
    }

    private static Command consumer(ClientInfo client, Subscription subscription) {
        Demand demand = subscription.demand();
        return new Command.ConsumerInfo(
                ConsumerId.parse(subscription.consumerId()),
                subscription.destination(),
                subscription.prefetch(),
                subscription.selector(),
                subscription.durableName(),
                false,
                subscription.noLocal(),
                subscription.exclusive(),
                subscription.retroactive(),
                subscription.priority(),
                subscription.owner(client),
                demand == null ? List.of() : demand.brokerPath(),
                demand == null
                        ? List.of()
                        : demand.consumerIds().stream().map(ConsumerId::parse).toList());
    }

    /** A temporary destination is named after its connection. */
    private static Command destination(Destination destination, boolean removed) {
        int number = destination.isTemporary() ? destination.name().lastIndexOf(':') : -1;
        return new Command.DestinationInfo(
                number < 0 ? null : destination.name().substring(0, number), destination, removed);
    }

    private static Command removal(Id id) {
        return new RemoveInfo(id, RemoveInfo.UNKNOWN);
    }
}
