package io.waybill.core.port;

/** Compiles JMS message selectors. */
@FunctionalInterface
public interface Selectors {

    /** Before a selector, makes it compare text with numbers and booleans, since all of a STOMP header is text. */
    String CONVERT_STRINGS = "convert_string_expressions:";

    /** Few selectors' {@link Selector#heapBytes} are more than this for each character of their text. */
    int MAX_HEAP_BYTES_PER_CHAR = 64;

    /** Throws {@link IllegalArgumentException}, with words for the client, if it is malformed, too long or too deep. */
    Selector compile(String text);

    /** For a subscription that exists already, and may have been accepted under other limits. */
    default Selector compileStored(String text) {
        return compile(text);
    }
}
