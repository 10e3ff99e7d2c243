package io.waybill.core.engine.api;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;

/** Something that has happened in the broker, for features and for those who watch it. */
public sealed interface BrokerEvent {

    record Connected(ClientInfo client) implements BrokerEvent {}

    record Disconnected(ClientInfo client) implements BrokerEvent {}

    record ProducerAdded(ClientInfo client, String producerId, Destination destination) implements BrokerEvent {}

    record ProducerRemoved(ClientInfo client, String producerId, Destination destination) implements BrokerEvent {}

    record ConsumerAdded(ClientInfo client, Subscription subscription) implements BrokerEvent {}

    record ConsumerRemoved(ClientInfo client, Subscription subscription) implements BrokerEvent {}

    /** A durable subscription was deleted. */
    record Unsubscribed(String clientId, String name, Destination destination) implements BrokerEvent {}

    record DestinationAdded(Destination destination) implements BrokerEvent {}

    record DestinationRemoved(Destination destination) implements BrokerEvent {}

    /** The message has no body. */
    record DeadLettered(Message message, Destination destination) implements BrokerEvent {}

    /** The message has no body. */
    record Expired(Message message, Destination destination) implements BrokerEvent {}
}
