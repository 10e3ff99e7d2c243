package io.waybill.body;

import io.waybill.core.message.Body;
import io.waybill.core.message.Message;

/** A protocol's own encoding of messages. {@link MessageFormats} finds it as a service, and any thread may call it. */
public interface MessageFormat {

    /** Its {@link Body#format}. */
    byte code();

    /** It never fails and loses no body: one that has no JMS type stays in its own encoding, as bytes. */
    Message toCanonical(Message message);
}
