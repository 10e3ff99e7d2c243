package io.waybill.body;

import io.waybill.core.message.Body;
import io.waybill.core.message.Message;
import java.util.List;
import java.util.ServiceLoader;

/** Converts a message for a receiver that does not speak its sender's protocol. */
public final class MessageFormats {

    /** The property that has an AMQP message's content type, as in ActiveMQ Classic. */
    public static final String AMQP_CONTENT_TYPE = "JMS_AMQP_ContentType";

    private static final int MAX_QUICKLY_CONVERTED_BYTES = 64 << 10;

    /** Loaded with the first message that needs one, so that a broker pays only for the protocols that it meets. */
    private static final class Installed {
        static final List<MessageFormat> ALL =
                ServiceLoader.load(MessageFormat.class, MessageFormat.class.getClassLoader()).stream()
                        .map(ServiceLoader.Provider::get)
                        .toList();
    }

    private MessageFormats() {}

    /** Whether {@link #canonical} may take too long for a socket's thread. */
    public static boolean isSlowToConvert(Message message) {
        return !message.body().isCanonical() && message.body().length() > MAX_QUICKLY_CONVERTED_BYTES;
    }

    /** As ActiveMQ Classic and the first release can take it. Its delivery time has passed, and is left out. */
    public static Message inFirstFormat(Message message) {
        return message.fitsFirstFormat()
                ? message
                : canonical(message).toBuilder().deliveryTimeMs(0).build();
    }

    /** The same message if it is canonical already. Otherwise the work grows with its size. */
    public static Message canonical(Message message) {
        Body body = message.body();
        if (body.isCanonical()) {
            return message;
        }
        for (MessageFormat format : Installed.ALL) {
            if (format.code() == body.format()) {
                return format.toCanonical(message);
            }
        }
        return message.toBuilder()
                .body(new Body(Body.Kind.BYTES, false, body.bytes()))
                .build();
    }
}
