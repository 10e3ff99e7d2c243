package io.waybill.amqp.session;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.record.BacklogDefinition;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.qpid.protonj2.types.DescribedType;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnknownDescribedType;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.jspecify.annotations.Nullable;

/**
 * The filters of a source that the broker applies. They are known by their descriptors, whatever their keys.
 *
 * @param applied for the answer, from which a client learns that any others are ignored
 */
record SourceFilters(@Nullable String selector, boolean noLocal, Map<Symbol, Object> applied) {

    private static final List<Object> SELECTOR =
            List.of(UnsignedLong.valueOf(0x0000468C00000004L), Symbol.valueOf("apache.org:selector-filter:string"));
    private static final List<Object> NO_LOCAL =
            List.of(UnsignedLong.valueOf(0x0000468C00000003L), Symbol.valueOf("apache.org:no-local-filter:list"));

    static SourceFilters of(Source source) throws Refusal {
        String selector = null;
        boolean noLocal = false;
        Map<Symbol, Object> applied = new LinkedHashMap<>();
        // ProtonJ2 does not check the types of the keys that it decodes.
        Map<?, ?> asked = Objects.requireNonNullElse(source.getFilter(), Map.of());
        for (Map.Entry<?, ?> entry : asked.entrySet()) {
            if (!(entry.getKey() instanceof Symbol key)
                    || !(entry.getValue() instanceof DescribedType filter)
                    || filter.getDescriptor() == null) {
                continue;
            }
            if (SELECTOR.contains(filter.getDescriptor())) {
                if (selector != null || !(filter.getDescribed() instanceof String text)) {
                    throw new Refusal(
                            Refusal.Kind.INVALID_SELECTOR, "A source may have one selector, which is a string");
                }
                selector = text;
                applied.put(key, new UnknownDescribedType(filter.getDescriptor(), text));
            } else if (NO_LOCAL.contains(filter.getDescriptor())) {
                noLocal = true;
                applied.put(key, new UnknownDescribedType(filter.getDescriptor(), List.of()));
            }
        }
        return new SourceFilters(selector, noLocal, applied);
    }

    static SourceFilters of(BacklogDefinition stored) {
        Map<Symbol, Object> applied = new LinkedHashMap<>();
        if (stored.selector() != null) {
            applied.put(Symbol.valueOf("jms-selector"), new UnknownDescribedType(SELECTOR.get(0), stored.selector()));
        }
        if (stored.noLocal()) {
            applied.put(Symbol.valueOf("no-local"), new UnknownDescribedType(NO_LOCAL.get(0), List.of()));
        }
        return new SourceFilters(stored.selector(), stored.noLocal(), applied);
    }
}
