package io.waybill.compatibility.load;

import java.util.Optional;

/** One connection that consumes from one lane and sends to any. A call returns once the broker has confirmed it. */
interface Desk {

    record Delivery(String text, boolean redelivered) {}

    /** Outside a transaction a send takes effect by itself, and a commit acknowledges the one message in hand. */
    boolean isTransacted();

    default void begin(Work work) throws Exception {}

    void send(Letter letter) throws Exception;

    /** What has already arrived. */
    Optional<Delivery> receive() throws Exception;

    void commit() throws Exception;

    /** Undoes the sends, and has what was received come again. */
    void rollBack() throws Exception;

    /** Says goodbye. */
    void leave() throws Exception;

    /** Closes the socket without a word, if it is still open, and frees the rest. */
    void cut() throws Exception;
}
