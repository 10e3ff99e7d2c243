package io.waybill.selector;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An expression that is true, false or, as null, unknown. */
@FunctionalInterface
interface Condition extends Expression {

    @Override
    @Nullable
    Boolean evaluate(Identifiers message);

    /** Whether it is true, which can take less work than telling false from unknown. */
    default boolean matches(Identifiers message) {
        return Boolean.TRUE.equals(evaluate(message));
    }

    /** The correlation id that every match has, if it names one. */
    default @Nullable String correlationId() {
        return null;
    }

    default Condition negated() {
        return message -> {
            Boolean value = evaluate(message);
            return value == null ? null : !value;
        };
    }

    static Condition isTrue(Name name) {
        return message -> {
            Object value = name.evaluate(message);
            return value == null ? null : value.equals(true);
        };
    }

    static Condition in(Name name, Set<String> strings) {
        return message -> name.evaluate(message) instanceof String text ? strings.contains(text) : null;
    }

    record And(List<Condition> parts) implements Condition {

        @Override
        public @Nullable Boolean evaluate(Identifiers message) {
            return firstThatIs(false, parts, message);
        }

        @Override
        public boolean matches(Identifiers message) {
            return !anyMatchIs(false, parts, message);
        }

        @Override
        public @Nullable String correlationId() {
            return parts.stream()
                    .map(Condition::correlationId)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElse(null);
        }
    }

    record Or(List<Condition> parts) implements Condition {

        @Override
        public @Nullable Boolean evaluate(Identifiers message) {
            return firstThatIs(true, parts, message);
        }

        @Override
        public boolean matches(Identifiers message) {
            return anyMatchIs(true, parts, message);
        }
    }

    /** One part with the deciding value decides. Without one, an unknown part makes the whole unknown. */
    private static @Nullable Boolean firstThatIs(boolean deciding, List<Condition> parts, Identifiers message) {
        Boolean result = !deciding;
        for (int i = 0; i < parts.size(); i++) {
            Boolean value = parts.get(i).evaluate(message);
            if (value == null) {
                result = null;
            } else if (value == deciding) {
                return value;
            }
        }
        return result;
    }

    private static boolean anyMatchIs(boolean deciding, List<Condition> parts, Identifiers message) {
        for (int i = 0; i < parts.size(); i++) {
            if (parts.get(i).matches(message) == deciding) {
                return true;
            }
        }
        return false;
    }
}
