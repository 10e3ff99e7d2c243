package io.waybill.selector;

import io.waybill.core.message.JmsHeader;
import io.waybill.selector.Expression.Literal;
import io.waybill.selector.Expression.Name;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Compares as JMS specifies: unknown if a side is missing, false between unlike types, and numbers of any two types by
 * Java's promotion.
 *
 * @param convertsStrings whether text is read as a number or a boolean when the other side is one
 */
record Comparison(Expression left, Operator operator, Expression right, boolean convertsStrings) implements Condition {

    private static final Name CORRELATION_ID = new Name(JmsHeader.CORRELATION_ID.key());
    private static final Pattern WHOLE = Pattern.compile("[+-]?\\d{1,19}");
    private static final Pattern FRACTIONAL =
            Pattern.compile("[+-]?(\\d{1,40}(\\.\\d{0,40})?|\\.\\d{1,40})([eE][+-]?\\d{1,3})?");

    enum Operator {
        EQUAL("="),
        UNEQUAL("<>"),
        LESS("<"),
        AT_MOST("<="),
        GREATER(">"),
        AT_LEAST(">=");

        final String symbol;

        Operator(String symbol) {
            this.symbol = symbol;
        }

        boolean orders() {
            return this != EQUAL && this != UNEQUAL;
        }

        boolean holds(double one, double other) {
            return switch (this) {
                case EQUAL -> one == other;
                case UNEQUAL -> one != other;
                case LESS -> one < other;
                case AT_MOST -> one <= other;
                case GREATER -> one > other;
                case AT_LEAST -> one >= other;
            };
        }
    }

    @Override
    public @Nullable Boolean evaluate(Identifiers message) {
        Object one = left.evaluate(message);
        Object other = right.evaluate(message);
        if (one == null || other == null) {
            return null;
        }
        if (!(left instanceof Literal || right instanceof Literal)) {
            message.handle(Math.min(length(one), length(other)));
        }
        return convertsStrings ? compare(converted(one, other), converted(other, one)) : compare(one, other);
    }

    @Override
    public @Nullable String correlationId() {
        Expression value = left.equals(CORRELATION_ID) ? right : right.equals(CORRELATION_ID) ? left : null;
        return operator == Operator.EQUAL && value instanceof Literal literal && literal.value() instanceof String text
                ? text
                : null;
    }

    private static int length(Object value) {
        return value instanceof String text ? text.length() : value instanceof ByteBuffer bytes ? bytes.remaining() : 0;
    }

    private boolean compare(Object one, Object other) {
        if (one instanceof Number first && other instanceof Number second) {
            return compareNumbers(first, second);
        }
        if (one instanceof String first && other instanceof String second) {
            return operator.holds(first.compareTo(second), 0);
        }
        return one.getClass() == other.getClass()
                && !operator.orders()
                && one.equals(other) == (operator == Operator.EQUAL);
    }

    private boolean compareNumbers(Number one, Number other) {
        if (one instanceof Double || other instanceof Double) {
            return operator.holds(one.doubleValue(), other.doubleValue());
        }
        if (one instanceof Float || other instanceof Float) {
            return operator.holds(one.floatValue(), other.floatValue());
        }
        return operator.holds(Long.compare(one.longValue(), other.longValue()), 0);
    }

    /** Text that is no number stays text, and so compares false with one. */
    private static Object converted(Object value, Object peer) {
        if (!(value instanceof String text)) {
            return value;
        }
        if (peer instanceof Boolean) {
            return Boolean.valueOf(text);
        }
        if (!(peer instanceof Number) || !FRACTIONAL.matcher(text).matches()) {
            return text;
        }
        if (WHOLE.matcher(text).matches() && new BigInteger(text).bitLength() < Long.SIZE) {
            return Long.valueOf(text);
        }
        if (peer instanceof Float) {
            return Float.valueOf(text);
        }
        return Double.valueOf(text);
    }
}
