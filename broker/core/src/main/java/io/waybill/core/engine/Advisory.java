package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;

/** Something that has happened in the broker, for those who watch it. */
public sealed interface Advisory {

    record Connected(ClientInfo client) implements Advisory {}

    record Disconnected(ClientInfo client) implements Advisory {}

    record ProducerAdded(ClientInfo client, String producerId, Destination destination) implements Advisory {}

    record ProducerRemoved(ClientInfo client, String producerId, Destination destination) implements Advisory {}

    record ConsumerAdded(ClientInfo client, Subscription subscription) implements Advisory {}

    record ConsumerRemoved(ClientInfo client, Subscription subscription) implements Advisory {}

    /** A durable subscription was deleted. */
    record Unsubscribed(String clientId, String name, Destination destination) implements Advisory {}

    record DestinationAdded(Destination destination) implements Advisory {}

    record DestinationRemoved(Destination destination) implements Advisory {}

    /** The message has no body. */
    record DeadLettered(Message message, Destination destination) implements Advisory {}

    /** The message has no body. */
    record Expired(Message message, Destination destination) implements Advisory {}
}
