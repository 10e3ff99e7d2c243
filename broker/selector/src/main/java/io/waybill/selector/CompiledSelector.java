package io.waybill.selector;

import io.waybill.core.message.Message;
import io.waybill.core.port.Selector;
import org.jspecify.annotations.Nullable;

/** A parsed selector. */
record CompiledSelector(Condition condition, @Nullable String correlationId) implements Selector {

    static Selector of(String source, boolean convertsStrings) {
        Condition condition = new SelectorGrammar(new SelectorLexer(source), convertsStrings).selector();
        return new CompiledSelector(condition, condition.correlationId());
    }

    @Override
    public boolean matches(Message message, int redeliveries) {
        try {
            return condition.matches(new Identifiers(message, redeliveries));
        } catch (ArithmeticException | IllegalArgumentException noValue) {
            // Arithmetic on what is not a number, or properties that cannot be read.
            return false;
        }
    }
}
