package io.waybill.core.engine.routing;

import io.waybill.core.engine.api.ClientInfo;

/**
 * Who sends.
 *
 * @param actor names its connection in the log
 */
public record Sender(ClientInfo client, long actor) {}
