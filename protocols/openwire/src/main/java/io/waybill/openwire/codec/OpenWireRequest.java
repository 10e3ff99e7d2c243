package io.waybill.openwire.codec;

/**
 * One frame from a client.
 *
 * @param id what the response must quote
 * @param responseRequired whether the client waits for one; it may ask that of any command
 */
public record OpenWireRequest(int id, boolean responseRequired, Command command) {}
