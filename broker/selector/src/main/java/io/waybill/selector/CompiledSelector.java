package io.waybill.selector;

import io.waybill.core.message.Message;
import io.waybill.core.port.Selector;
import org.apache.activemq.artemis.selector.filter.BooleanExpression;
import org.apache.activemq.artemis.selector.filter.ComparisonExpression;
import org.apache.activemq.artemis.selector.filter.FilterException;
import org.jspecify.annotations.Nullable;

/** A parsed selector. */
record CompiledSelector(
        BooleanExpression condition, @Nullable String correlationId) implements Selector {

    static Selector of(String source, boolean convertsStrings) {
        // The library's arithmetic nodes read this switch as they are made.
        if (convertsStrings) {
            ComparisonExpression.CONVERT_STRING_EXPRESSIONS.set(true);
        }
        try {
            SelectorGrammar grammar = new SelectorGrammar(new SelectorLexer(source), convertsStrings);
            BooleanExpression condition = grammar.selector();
            return new CompiledSelector(condition, grammar.correlationId(condition));
        } finally {
            ComparisonExpression.CONVERT_STRING_EXPRESSIONS.remove();
        }
    }

    @Override
    public boolean matches(Message message, int redeliveries) {
        try {
            return condition.matches(new Identifiers(message, redeliveries));
        } catch (FilterException | RuntimeException noValue) {
            // Such as arithmetic on text, which the library reports with a bare RuntimeException.
            return false;
        }
    }
}
