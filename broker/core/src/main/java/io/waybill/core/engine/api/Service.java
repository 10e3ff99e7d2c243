package io.waybill.core.engine.api;

import io.waybill.core.message.Message;
import java.util.List;
import java.util.function.Consumer;

/** Answers requests from inside the broker. Calls come on the engine's thread, and {@code replies} must be used there. */
@FunctionalInterface
public interface Service {

    /** {@code replies} may be used any number of times, at once or later. The broker sends each in the asker's name. */
    void answer(Message request, ClientInfo asker, Consumer<List<Message>> replies) throws Refusal;

    /** Whether this is a request. Any other message is stored as usual. */
    default boolean takes(Message message) {
        return message.replyTo() != null;
    }
}
