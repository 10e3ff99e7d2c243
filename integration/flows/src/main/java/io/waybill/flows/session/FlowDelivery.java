package io.waybill.flows.session;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.api.Subscriber;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;

/**
 * A message that a flow has been given. Only the engine's thread touches the subscriber and the delivery.
 *
 * @param destination where it was taken from
 * @param deliveryCount 1 the first time
 */
public record FlowDelivery(
        Subscriber subscriber, Delivery delivery, Message message, Destination destination, int deliveryCount) {}
