package io.waybill.amqpmessage;

import io.waybill.body.MessageFormat;
import io.waybill.core.message.Body;
import io.waybill.core.message.Message;
import io.waybill.core.message.PropertyMap;

/** Converts an AMQP message for the other protocols. Its headers and properties were converted when it was read. */
public final class AmqpFormat implements MessageFormat {

    @Override
    public byte code() {
        return Body.AMQP;
    }

    @Override
    public Message toCanonical(Message message) {
        try {
            return message.toBuilder()
                    .body(AmqpBodies.toCanonical(SentMessage.of(message)))
                    .build();
        } catch (CanonicalValues.NoJmsTypeException | IllegalArgumentException noJmsType) {
            return message.toBuilder()
                    .body(new Body(Body.Kind.BYTES, false, message.body().bytes()))
                    .properties(PropertyMap.with(message.properties(), AmqpNames.NATIVE, true))
                    .build();
        }
    }
}
