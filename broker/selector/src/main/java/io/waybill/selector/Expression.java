package io.waybill.selector;

import org.jspecify.annotations.Nullable;

/** A node of a selector's tree. */
@FunctionalInterface
interface Expression {

    /**
     * Null if the value is unknown.
     *
     * @throws ArithmeticException if an operand of arithmetic is not a number
     */
    @Nullable
    Object evaluate(Identifiers message);

    /** A string or a number. */
    record Literal(Object value) implements Expression {

        @Override
        public Object evaluate(Identifiers message) {
            return value;
        }
    }

    /** A header or a property. */
    record Name(String name) implements Expression {

        @Override
        public @Nullable Object evaluate(Identifiers message) {
            return message.valueOf(name);
        }
    }
}
