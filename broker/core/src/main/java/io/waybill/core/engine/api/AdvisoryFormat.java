package io.waybill.core.engine.api;

import io.waybill.core.message.Message;

/** Writes what an advisory message carries beside its properties, which only a protocol knows. */
@FunctionalInterface
public interface AdvisoryFormat {

    AdvisoryFormat NONE = event -> Message.NO_BYTES;

    byte[] extras(BrokerEvent event);
}
