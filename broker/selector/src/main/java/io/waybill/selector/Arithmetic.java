package io.waybill.selector;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Calculates as ActiveMQ does: {@code /} and {@code %} give fractions, whole numbers wrap round, and {@code +} joins
 * anything to text on its left.
 *
 * @param operator one of {@code + - * / %}
 * @param convertsStrings whether text is otherwise read as a number
 */
record Arithmetic(Expression left, char operator, Expression right, boolean convertsStrings) implements Expression {

    static Expression negation(Expression operand) {
        return message -> operand.evaluate(message) instanceof Number number ? negate(number) : null;
    }

    @Override
    public @Nullable Object evaluate(Identifiers message) {
        Object one = left.evaluate(message);
        Object other = one == null ? null : right.evaluate(message);
        if (one == null || other == null) {
            return null;
        }
        if (operator == '+' && one instanceof String text && !(other instanceof ByteBuffer)) {
            String tail = other.toString();
            message.handle(text.length() + tail.length());
            return text + tail;
        }
        return calculate(number(one, message), number(other, message));
    }

    private Number number(Object value, Identifiers message) {
        if (value instanceof Number number) {
            return number;
        }
        if (convertsStrings && value instanceof String text) {
            message.handle(text.length());
            if (text.contains(".")) {
                return Double.valueOf(text);
            }
            return Long.valueOf(text);
        }
        throw new ArithmeticException("not a number");
    }

    private Number calculate(Number one, Number other) {
        if (operator == '/' || operator == '%' || isFractional(one) || isFractional(other)) {
            double a = one.doubleValue();
            double b = other.doubleValue();
            return switch (operator) {
                case '+' -> a + b;
                case '-' -> a - b;
                case '*' -> a * b;
                case '/' -> a / b;
                default -> a % b;
            };
        }
        long a = one.longValue();
        long b = other.longValue();
        long whole = operator == '+' ? a + b : operator == '-' ? a - b : a * b;
        if (one instanceof Long || other instanceof Long) {
            return whole;
        }
        return (int) whole;
    }

    private static boolean isFractional(Number number) {
        return number instanceof Double || number instanceof Float;
    }

    private static Number negate(Number number) {
        if (number instanceof Integer) {
            return -number.intValue();
        }
        if (number instanceof Long) {
            return -number.longValue();
        }
        if (number instanceof Float) {
            return -number.floatValue();
        }
        return -number.doubleValue();
    }
}
