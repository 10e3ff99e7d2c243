package io.waybill.bridge.link;

/**
 * The broker at the other end of a link.
 *
 * @param maxFrameBytes the largest frame that it takes, as far as it has said
 */
public record RemoteBroker(String id, String name, boolean isWaybill, long maxFrameBytes) {}
