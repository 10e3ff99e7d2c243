package io.waybill.core.port;

/** Compiles JMS message selectors. */
@FunctionalInterface
public interface Selectors {

    /** Before a selector, makes it compare text with numbers and booleans, since all of a STOMP header is text. */
    String CONVERT_STRINGS = "convert_string_expressions:";

    /** Throws {@link IllegalArgumentException}, with words for the client, if it is malformed, too long or too deep. */
    Selector compile(String text);
}
