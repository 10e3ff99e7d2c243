package io.waybill.selector;

import io.waybill.core.port.Selector;
import io.waybill.core.port.Selectors;

/** The selector language of JMS. The grammar's classes load at the first selector, not with this one. */
public final class JmsSelectors implements Selectors {

    static final int MAX_CHARS = 65_536;

    @Override
    public Selector compile(String text) {
        return compile(text, true);
    }

    @Override
    public Selector compileStored(String text) {
        return compile(text, false);
    }

    private static Selector compile(String text, boolean limitsSearches) {
        boolean convertsStrings = text.startsWith(CONVERT_STRINGS);
        String source = convertsStrings ? text.substring(CONVERT_STRINGS.length()) : text;
        if (source.length() > MAX_CHARS) {
            throw new IllegalArgumentException(
                    "The selector has " + source.length() + " characters, and the limit is " + MAX_CHARS);
        }
        return source.isBlank()
                ? (message, redeliveries) -> true
                : new CompiledSelector(source, convertsStrings, limitsSearches);
    }
}
