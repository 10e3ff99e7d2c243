package io.waybill.bridge.sending;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.message.Message;

/** A message that the engine has delivered to a route. */
record RoutedMessage(BridgeRoute route, Delivery delivery, Message message) {}
