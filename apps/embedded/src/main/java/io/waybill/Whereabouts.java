package io.waybill;

import java.util.Optional;

/** Where one message is, or how it ended. Only Waybill implements this, and it may gain methods. */
public interface Whereabouts {

    /** The JMSMessageID. */
    String id();

    /** Where it is or was last, such as {@code queue://orders}. */
    String destination();

    /** Which subscription of a topic this is about. A topic message has one answer for each. */
    Optional<String> subscription();

    /** {@code waiting}, {@code in-flight}, {@code consumed}, {@code dead-lettered} or {@code gone}. */
    String state();

    /** Why it is in that state, such as {@code no-consumer}. */
    String reason();

    /** One sentence for people. Its wording may change, so compare the state and the reason instead. */
    String explanation();
}
