package io.waybill.core.engine;

import io.waybill.core.message.Message;

/** Writes what an advisory message carries beside its properties, which only a protocol knows. */
@FunctionalInterface
public interface AdvisoryFormat {

    AdvisoryFormat NONE = advisory -> Message.NO_BYTES;

    byte[] extras(Advisory advisory);
}
