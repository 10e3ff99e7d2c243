package io.waybill.selector;

import io.waybill.core.message.Message;
import io.waybill.core.port.Selector;
import io.waybill.core.text.OneLine;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A parsed selector. */
final class CompiledSelector implements Selector {

    private static final Logger LOG = LoggerFactory.getLogger(CompiledSelector.class);

    private static final int TOKEN_BYTES = 48;
    private static final int CHAR_BYTES = 4;

    private final Condition condition;
    private final @Nullable String correlationId;
    private final long heapBytes;
    private boolean warned;

    CompiledSelector(String source, boolean convertsStrings, boolean limitsSearches) {
        SelectorLexer tokens = new SelectorLexer(source);
        SelectorGrammar grammar = new SelectorGrammar(tokens, convertsStrings);
        condition = grammar.selector();
        if (limitsSearches) {
            grammar.checkSearches();
        }
        correlationId = condition.correlationId();
        heapBytes =
                grammar.completeSearches() + (long) TOKEN_BYTES * tokens.taken() + (long) CHAR_BYTES * source.length();
    }

    @Override
    public boolean matches(Message message, int redeliveries) {
        try {
            return condition.matches(new Identifiers(message, redeliveries));
        } catch (ArithmeticException | IllegalArgumentException noValue) {
            // Arithmetic on what is not a number, or properties that cannot be read.
            return false;
        } catch (Identifiers.TooMuchTextException e) {
            if (!warned) {
                warned = true;
                LOG.warn(
                        "A selector is not applied to {}, and does not match it: it would join, compare or convert more"
                                + " than {} characters. This is said once for each selector",
                        OneLine.of(message.toString()),
                        Identifiers.MAX_HANDLED_CHARS);
            }
            return false;
        }
    }

    @Override
    public @Nullable String correlationId() {
        return correlationId;
    }

    @Override
    public long heapBytes() {
        return heapBytes;
    }
}
