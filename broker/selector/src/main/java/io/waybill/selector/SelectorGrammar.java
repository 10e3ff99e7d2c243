package io.waybill.selector;

import io.waybill.selector.Comparison.Operator;
import io.waybill.selector.Expression.Literal;
import io.waybill.selector.Expression.Name;
import io.waybill.selector.SelectorLexer.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Builds a selector's tree, with a method for each level of precedence from the loosest down. The two limits bound the
 * tree's depth, and with it the stack for parsing and evaluating. Chains of AND and OR are flat, so they are free.
 */
final class SelectorGrammar {

    static final int MAX_NESTING = 64;
    static final int MAX_ARITHMETIC_OPERATORS = 256;

    private final SelectorLexer tokens;
    private final boolean convertsStrings;
    private final Map<Expression, PieceSearch> searches = new HashMap<>();
    private int nesting;
    private int arithmeticOperators;

    SelectorGrammar(SelectorLexer tokens, boolean convertsStrings) {
        this.tokens = tokens;
        this.convertsStrings = convertsStrings;
    }

    Condition selector() {
        Expression whole = or();
        if (tokens.nextKind() != Kind.END) {
            throw tokens.expected("AND, OR or the end");
        }
        return condition(whole);
    }

    /** Call it after {@link #selector}. */
    void checkSearches() {
        if (searches.values().stream().mapToLong(PieceSearch::weight).sum() > PieceSearch.MAX_WEIGHT) {
            throw tokens.error(
                    "its LIKE patterns have more than " + PieceSearch.MAX_WEIGHT / PieceSearch.MIN_CHAR_WEIGHT
                            + " characters between one % and another, or too many different ones");
        }
        if (searches.values().stream().anyMatch(search -> search.wildChars() > PieceSearch.MAX_WILD_CHARS)) {
            throw tokens.error("the LIKE patterns for one name have more than " + PieceSearch.MAX_WILD_CHARS
                    + " characters in parts that stand between one % and another and hold a _");
        }
    }

    /** Call it last. Returns what the searches of its LIKEs take on the heap. */
    long completeSearches() {
        return searches.values().stream().mapToLong(PieceSearch::complete).sum();
    }

    private Expression or() {
        Expression first = and();
        List<Condition> parts = new ArrayList<>();
        while (tokens.take("OR")) {
            if (parts.isEmpty()) {
                parts.add(condition(first));
            }
            parts.add(condition(and()));
        }
        return parts.isEmpty() ? first : new Condition.Or(List.copyOf(parts));
    }

    private Expression and() {
        Expression first = not();
        List<Condition> parts = new ArrayList<>();
        while (tokens.take("AND")) {
            Expression next = not();
            if (parts.isEmpty()) {
                parts.add(condition(first));
            }
            parts.add(condition(next));
        }
        return parts.isEmpty() ? first : new Condition.And(List.copyOf(parts));
    }

    private Expression not() {
        return tokens.take("NOT") ? condition(nested(this::not)).negated() : predicate();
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
            return negated ? in(left).negated() : in(left);
        }
        if (tokens.take("LIKE")) {
            return negated ? like(left).negated() : like(left);
        }
        if (negated) {
            throw tokens.expected("BETWEEN, IN or LIKE");
        }
        return left;
    }

    private Comparison compare(Expression left, Operator operator, Expression right) {
        for (Expression side : List.of(left, right)) {
            boolean text = side instanceof Literal literal && literal.value() instanceof String;
            if (operator.orders() && (text || side instanceof Condition)) {
                throw tokens.error("text and conditions can only be compared with = and <>");
            }
        }
        return new Comparison(left, operator, right, convertsStrings);
    }

    private Expression between(Expression value, boolean negated) {
        Expression low = sum();
        tokens.expect("AND");
        Expression high = sum();
        return negated
                ? new Condition.Or(List.of(compare(value, Operator.LESS, low), compare(value, Operator.GREATER, high)))
                : new Condition.And(
                        List.of(compare(value, Operator.AT_LEAST, low), compare(value, Operator.AT_MOST, high)));
    }

    private Condition in(Expression value) {
        if (!(value instanceof Name name)) {
            throw tokens.error("IN needs a name on its left");
        }
        Set<String> strings = new HashSet<>();
        tokens.expect("(");
        do {
            strings.add(tokens.takeString());
        } while (tokens.take(","));
        tokens.expect(")");
        return Condition.in(name, strings);
    }

    private LikePattern like(Expression value) {
        String pattern = tokens.takeString();
        PieceSearch search = searches.computeIfAbsent(value, unused -> new PieceSearch());
        if (!tokens.take("ESCAPE")) {
            return new LikePattern(value, pattern, LikePattern.NO_ESCAPE, search);
        }
        String escape = tokens.takeString();
        if (escape.codePointCount(0, escape.length()) != 1) {
            throw tokens.error("ESCAPE takes exactly one character");
        }
        return new LikePattern(value, pattern, escape.codePointAt(0), search);
    }

    private Expression sum() {
        return arithmetic("+-", this::product);
    }

    private Expression product() {
        return arithmetic("*/%", this::signed);
    }

    private Expression arithmetic(String operators, Supplier<Expression> term) {
        Expression left = term.get();
        while (tokens.nextKind() == Kind.SYMBOL && operators.contains(tokens.nextText())) {
            char operator = tokens.take().charAt(0);
            if (++arithmeticOperators > MAX_ARITHMETIC_OPERATORS) {
                throw tokens.error("it has more than " + MAX_ARITHMETIC_OPERATORS + " arithmetic operators");
            }
            left = new Arithmetic(operand(left), operator, operand(term.get()), convertsStrings);
        }
        return left;
    }

    private Expression signed() {
        if (tokens.take("+")) {
            return operand(nested(this::signed));
        }
        if (!tokens.take("-")) {
            return primary();
        }
        // The smallest long has no positive counterpart to negate.
        return tokens.nextKind() == Kind.DECIMAL
                ? wholeNumber("-")
                : Arithmetic.negation(operand(nested(this::signed)));
    }

    private Expression primary() {
        if (tokens.take("(")) {
            Expression inner = nested(this::or);
            tokens.expect(")");
            return inner;
        }
        if (tokens.nextIs("TRUE") || tokens.nextIs("FALSE")) {
            Boolean value = Boolean.valueOf(tokens.take());
            return (Condition) message -> value;
        }
        if (tokens.nextIs("NULL")) {
            throw tokens.error("write IS NULL or IS NOT NULL to test for a missing value");
        }
        if (tokens.nextIs("XPATH") || tokens.nextIs("XQUERY")) {
            throw tokens.error("XPATH and XQUERY are not supported");
        }
        return switch (tokens.nextKind()) {
            case NAME -> name();
            case QUOTED_NAME -> new Name(tokens.takeUnquoted());
            case STRING -> new Literal(tokens.takeUnquoted());
            case DECIMAL, HEX_OR_OCTAL -> wholeNumber("");
            case FRACTION -> new Literal(Double.valueOf(tokens.take()));
            case KEYWORD, SYMBOL, END -> throw tokens.expected("a name or a value");
        };
    }

    private Name name() {
        String name = tokens.take();
        if (tokens.nextIs("(")) {
            throw tokens.error("functions are not supported");
        }
        return new Name(name);
    }

    /** An int if it fits one, even with an L after it, as in ActiveMQ. */
    private Literal wholeNumber(String sign) {
        long value;
        try {
            value = Long.decode(sign + tokens.nextText().replaceFirst("[lL]$", ""));
        } catch (NumberFormatException e) {
            throw tokens.expected("a number that fits in a long");
        }
        tokens.take();
        return value == (int) value ? new Literal((int) value) : new Literal(value);
    }

    private Condition condition(Expression expression) {
        if (expression instanceof Condition condition) {
            return condition;
        }
        if (expression instanceof Name name) {
            return Condition.isTrue(name);
        }
        throw tokens.error("a number or a string stands where a condition is needed");
    }

    private Expression operand(Expression expression) {
        if (expression instanceof Condition) {
            throw tokens.error("a condition cannot be used in arithmetic");
        }
        return expression;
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
