package io.waybill.support.load;

import io.waybill.support.history.ProducedMessage;
import io.waybill.support.history.UnitOfWork;
import java.util.Optional;

/** A session of any protocol, which consumes from at most one source and sends to any destination. */
interface ClientSession {

    record Received(String body, boolean redelivered) {}

    /** Connects, if need be. */
    void open() throws Exception;

    default void begin(UnitOfWork work) throws Exception {}

    void send(ProducedMessage message, boolean grouped) throws Exception;

    Optional<Received> receive(long waitMs) throws Exception;

    /** Commits, or acknowledges what is in hand. Returns whether the broker has confirmed that. */
    boolean commit() throws Exception;

    /** Undoes the sends, and has what was received come again. */
    void rollBack() throws Exception;

    /** Closes the connection in good order. */
    void sayGoodbye() throws Exception;

    /** Closes the socket without a word. */
    void breakOff() throws Exception;
}
