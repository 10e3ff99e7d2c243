package io.waybill.openwire.transport;

import io.waybill.openwire.codec.Request;
import io.waybill.transport.Inbox;

/** What takes an OpenWire connection's requests, on the engine thread. */
public interface Receiver extends Inbox<Request> {}
