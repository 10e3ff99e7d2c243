package io.waybill.selector;

import static org.apache.activemq.artemis.selector.strict.StrictParserConstants.DECIMAL_LITERAL;
import static org.apache.activemq.artemis.selector.strict.StrictParserConstants.EOF;
import static org.apache.activemq.artemis.selector.strict.StrictParserConstants.FALSE;
import static org.apache.activemq.artemis.selector.strict.StrictParserConstants.FLOATING_POINT_LITERAL;
import static org.apache.activemq.artemis.selector.strict.StrictParserConstants.HEX_LITERAL;
import static org.apache.activemq.artemis.selector.strict.StrictParserConstants.ID;
import static org.apache.activemq.artemis.selector.strict.StrictParserConstants.NULL;
import static org.apache.activemq.artemis.selector.strict.StrictParserConstants.OCTAL_LITERAL;
import static org.apache.activemq.artemis.selector.strict.StrictParserConstants.QUOTED_ID;
import static org.apache.activemq.artemis.selector.strict.StrictParserConstants.STRING_LITERAL;
import static org.apache.activemq.artemis.selector.strict.StrictParserConstants.TRUE;
import static org.apache.activemq.artemis.selector.strict.StrictParserConstants.XPATH;
import static org.apache.activemq.artemis.selector.strict.StrictParserConstants.XQUERY;

import io.waybill.selector.Comparison.Operator;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.activemq.artemis.selector.filter.ArithmeticExpression;
import org.apache.activemq.artemis.selector.filter.BooleanExpression;
import org.apache.activemq.artemis.selector.filter.ConstantExpression;
import org.apache.activemq.artemis.selector.filter.Expression;
import org.apache.activemq.artemis.selector.filter.LogicExpression;
import org.apache.activemq.artemis.selector.filter.PropertyExpression;
import org.apache.activemq.artemis.selector.filter.UnaryExpression;
import org.jspecify.annotations.Nullable;

/**
 * Builds a selector's tree, with a method for each level of precedence from the loosest down. The two limits bound the
 * tree's depth, and with it the stack for parsing and evaluating. Chains of AND and OR are flat, so they are free.
 */
final class SelectorGrammar {

    static final int MAX_NESTING = 64;
    static final int MAX_ARITHMETIC_OPERATORS = 256;

    /** Keeps {@code a + a + a ...} from multiplying a large property. */
    private static final int MAX_JOINED_CHARS = 65_536;

    private final SelectorLexer tokens;
    private final boolean convertsStrings;
    private int nesting;
    private int arithmeticOperators;

    /** The conditions that hold only for one correlation id. */
    private final IdentityHashMap<Expression, String> correlated = new IdentityHashMap<>();

    SelectorGrammar(SelectorLexer tokens, boolean convertsStrings) {
        this.tokens = tokens;
        this.convertsStrings = convertsStrings;
    }

    BooleanExpression selector() {
        Expression whole = or();
        if (tokens.nextKind() != EOF) {
            throw tokens.expected("AND, OR or the end");
        }
        return condition(whole);
    }

    /** The correlation id that every match of one of its conditions has, if it names one. */
    @Nullable
    String correlationId(Expression condition) {
        return correlated.get(condition);
    }

    private Expression or() {
        Expression left = and();
        while (tokens.take("OR")) {
            left = LogicExpression.createOR(condition(left), condition(and()));
        }
        return left;
    }

    private Expression and() {
        Expression left = not();
        while (tokens.take("AND")) {
            Expression right = not();
            String correlationId = correlated.getOrDefault(left, correlated.get(right));
            left = LogicExpression.createAND(condition(left), condition(right));
            if (correlationId != null) {
                correlated.put(left, correlationId);
            }
        }
        return left;
    }

    private Expression not() {
        return tokens.take("NOT") ? UnaryExpression.createNOT(condition(nested(this::not))) : predicate();
    }

    private Expression predicate() {
        Expression left = sum();
        for (Operator operator : Operator.values()) {
            if (tokens.take(operator.symbol)) {
                return compare(left, operator, sum());
            }
        }
        if (tokens.take("IS")) {
            boolean missing = !tokens.take("NOT");
            tokens.expect("NULL");
            return (Condition) message -> (left.evaluate(message) == null) == missing;
        }
        boolean negated = tokens.take("NOT");
        if (tokens.take("BETWEEN")) {
            return between(left, negated);
        }
        if (tokens.take("IN")) {
            return in(left, negated);
        }
        if (tokens.take("LIKE")) {
            return negated ? UnaryExpression.createNOT(like(left)) : like(left);
        }
        if (negated) {
            throw tokens.expected("BETWEEN, IN or LIKE");
        }
        return left;
    }

    private Comparison compare(Expression left, Operator operator, Expression right) {
        for (Expression side : List.of(left, right)) {
            boolean text = side instanceof ConstantExpression constant && constant.getValue() instanceof String;
            if (operator.orders() && (text || side instanceof BooleanExpression)) {
                throw tokens.error("text and conditions can only be compared with = and <>");
            }
        }
        Comparison comparison = new Comparison(left, operator, right, convertsStrings);
        if (operator == Operator.EQUAL) {
            noteCorrelation(comparison, left, right);
            noteCorrelation(comparison, right, left);
        }
        return comparison;
    }

    private void noteCorrelation(Comparison equality, Expression name, Expression value) {
        if (name instanceof PropertyExpression property
                && property.getName().equals("JMSCorrelationID")
                && value instanceof ConstantExpression constant
                && constant.getValue() instanceof String text) {
            correlated.put(equality, text);
        }
    }

    private Expression between(Expression value, boolean negated) {
        Expression low = sum();
        tokens.expect("AND");
        Expression high = sum();
        return negated
                ? LogicExpression.createOR(compare(value, Operator.LESS, low), compare(value, Operator.GREATER, high))
                : LogicExpression.createAND(
                        compare(value, Operator.AT_LEAST, low), compare(value, Operator.AT_MOST, high));
    }

    private Expression in(Expression value, boolean negated) {
        if (!(value instanceof PropertyExpression identifier)) {
            throw tokens.error("IN needs a name on its left");
        }
        List<Object> strings = new ArrayList<>();
        tokens.expect("(");
        do {
            strings.add(tokens.takeString());
        } while (tokens.take(","));
        tokens.expect(")");
        return UnaryExpression.createInExpression(identifier, strings, negated);
    }

    private LikePattern like(Expression value) {
        String pattern = tokens.takeString();
        if (!tokens.take("ESCAPE")) {
            return new LikePattern(value, pattern, LikePattern.NO_ESCAPE);
        }
        String escape = tokens.takeString();
        if (escape.codePointCount(0, escape.length()) != 1) {
            throw tokens.error("ESCAPE takes exactly one character");
        }
        return new LikePattern(value, pattern, escape.codePointAt(0));
    }

    private Expression sum() {
        Expression left = product();
        while (true) {
            if (takeArithmetic("+")) {
                left = ArithmeticExpression.createPlus(joinable(operand(left)), joinable(operand(product())));
            } else if (takeArithmetic("-")) {
                left = ArithmeticExpression.createMinus(operand(left), operand(product()));
            } else {
                return left;
            }
        }
    }

    private Expression product() {
        Expression left = signed();
        while (true) {
            if (takeArithmetic("*")) {
                left = ArithmeticExpression.createMultiply(operand(left), operand(signed()));
            } else if (takeArithmetic("/")) {
                left = ArithmeticExpression.createDivide(operand(left), operand(signed()));
            } else if (takeArithmetic("%")) {
                left = ArithmeticExpression.createMod(operand(left), operand(signed()));
            } else {
                return left;
            }
        }
    }

    private Expression signed() {
        if (tokens.take("+")) {
            return operand(nested(this::signed));
        }
        if (!tokens.take("-")) {
            return primary();
        }
        // The smallest long has no positive counterpart to negate.
        return tokens.nextKind() == DECIMAL_LITERAL
                ? number(digits -> decimal("-" + digits))
                : UnaryExpression.createNegate(operand(nested(this::signed)));
    }

    private Expression primary() {
        if (tokens.take("(")) {
            Expression inner = nested(this::or);
            tokens.expect(")");
            return inner;
        }
        return switch (tokens.nextKind()) {
            case ID -> identifier();
            case QUOTED_ID -> new PropertyExpression(tokens.takeUnquoted());
            case STRING_LITERAL -> new ConstantExpression(tokens.takeUnquoted());
            case DECIMAL_LITERAL -> number(SelectorGrammar::decimal);
            case HEX_LITERAL -> number(ConstantExpression::createFromHex);
            case OCTAL_LITERAL -> number(ConstantExpression::createFromOctal);
            case FLOATING_POINT_LITERAL -> number(ConstantExpression::createFloat);
            case TRUE, FALSE ->
                Boolean.parseBoolean(tokens.take()) ? ConstantExpression.TRUE : ConstantExpression.FALSE;
            case NULL -> throw tokens.error("write IS NULL or IS NOT NULL to test for a missing value");
            case XPATH, XQUERY -> throw tokens.error("XPATH and XQUERY are not supported");
            default -> throw tokens.expected("a name or a value");
        };
    }

    private Expression identifier() {
        String name = tokens.take();
        if (tokens.nextText().equals("(")) {
            throw tokens.error("functions are not supported");
        }
        return new PropertyExpression(name);
    }

    private Expression number(Function<String, Expression> reading) {
        try {
            Expression number = reading.apply(tokens.nextText());
            tokens.take();
            return number;
        } catch (NumberFormatException e) {
            throw tokens.expected("a number that fits in a long");
        }
    }

    /** Parses it first, since the library lets a number that is too large wrap round. */
    private static Expression decimal(String literal) {
        return ConstantExpression.createFromDecimal(Long.toString(Long.parseLong(literal.replaceFirst("[lL]$", ""))));
    }

    private BooleanExpression condition(Expression expression) {
        if (expression instanceof BooleanExpression condition) {
            return condition;
        }
        if (expression instanceof PropertyExpression) {
            return UnaryExpression.createBooleanCast(expression);
        }
        throw tokens.error("a number or a string stands where a condition is needed");
    }

    private Expression operand(Expression expression) {
        if (expression instanceof BooleanExpression) {
            throw tokens.error("a condition cannot be used in arithmetic");
        }
        return expression;
    }

    private static Expression joinable(Expression side) {
        return message -> unlessTooLong(side.evaluate(message));
    }

    private static @Nullable Object unlessTooLong(@Nullable Object value) {
        return value instanceof String text && text.length() > MAX_JOINED_CHARS ? null : value;
    }

    private boolean takeArithmetic(String symbol) {
        boolean found = tokens.take(symbol);
        if (found && ++arithmeticOperators > MAX_ARITHMETIC_OPERATORS) {
            throw tokens.error("it has more than " + MAX_ARITHMETIC_OPERATORS + " arithmetic operators");
        }
        return found;
    }

    private Expression nested(Supplier<Expression> inner) {
        if (++nesting > MAX_NESTING) {
            throw tokens.error("it is nested more than " + MAX_NESTING + " deep");
        }
        Expression expression = inner.get();
        nesting--;
        return expression;
    }
}
