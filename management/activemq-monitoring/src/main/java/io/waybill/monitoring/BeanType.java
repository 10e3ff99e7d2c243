package io.waybill.monitoring;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import javax.management.AttributeNotFoundException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** The attributes of one kind of MBean, and how each is read from its subject. Clients cast, so the types matter. */
final class BeanType<T> {

    private record Getter<T>(Class<?> type, Function<T, @Nullable Object> read) {}

    private final String description;
    private final Map<String, Getter<T>> getters = new LinkedHashMap<>();
    private @Nullable MBeanInfo info;

    BeanType(String description) {
        this.description = description;
    }

    BeanType<T> text(String name, Function<T, @Nullable Object> read) {
        return with(name, String.class, read);
    }

    BeanType<T> count(String name, ToLongFunction<T> read) {
        return with(name, long.class, read::applyAsLong);
    }

    BeanType<T> integer(String name, ToIntFunction<T> read) {
        return with(name, int.class, read::applyAsInt);
    }

    BeanType<T> real(String name, ToDoubleFunction<T> read) {
        return with(name, double.class, read::applyAsDouble);
    }

    BeanType<T> flag(String name, Predicate<T> read) {
        return with(name, boolean.class, read::test);
    }

    BeanType<T> beans(String name, Function<T, ObjectName[]> read) {
        return with(name, ObjectName[].class, read::apply);
    }

    BeanType<T> with(String name, Class<?> type, Function<T, @Nullable Object> read) {
        getters.put(name, new Getter<>(type, read));
        return this;
    }

    Set<String> attributes() {
        return Collections.unmodifiableSet(getters.keySet());
    }

    @Nullable
    Object read(T subject, String attribute) throws AttributeNotFoundException {
        Getter<T> getter = getters.get(attribute);
        if (getter == null) {
            throw new AttributeNotFoundException("No such attribute: " + attribute);
        }
        return getter.read.apply(subject);
    }

    synchronized MBeanInfo info() {
        if (info == null) {
            MBeanAttributeInfo[] readOnly = getters.entrySet().stream()
                    .map(each -> new MBeanAttributeInfo(
                            each.getKey(), each.getValue().type.getName(), each.getKey(), true, false, false))
                    .toArray(MBeanAttributeInfo[]::new);
            info = new MBeanInfo(LiveBean.class.getName(), description, readOnly, null, null, null);
        }
        return info;
    }
}
