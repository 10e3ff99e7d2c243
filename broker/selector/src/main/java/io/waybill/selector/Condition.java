package io.waybill.selector;

import org.apache.activemq.artemis.selector.filter.BooleanExpression;
import org.apache.activemq.artemis.selector.filter.FilterException;
import org.apache.activemq.artemis.selector.filter.Filterable;
import org.jspecify.annotations.Nullable;

/** An expression that is true, false or, as null, unknown. */
@FunctionalInterface
interface Condition extends BooleanExpression {

    @Override
    @Nullable
    Boolean evaluate(Filterable message) throws FilterException;

    @Override
    default boolean matches(Filterable message) throws FilterException {
        return Boolean.TRUE.equals(evaluate(message));
    }
}
