package io.waybill.http.call;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.waybill.core.message.Destination;
import java.lang.reflect.RecordComponent;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A JSON object in the API's style: a field without a value is left out, and times are ISO 8601 in UTC. */
public final class JsonFields {

    private final JsonObject json = new JsonObject();

    /** Each component is a field, so its name is part of the API. */
    public static JsonFields of(Record record) {
        JsonFields fields = new JsonFields();
        for (RecordComponent component : record.getClass().getRecordComponents()) {
            try {
                fields.put(component.getName(), component.getAccessor().invoke(record));
            } catch (ReflectiveOperationException e) {
                throw new IllegalArgumentException("cannot read " + component, e);
            }
        }
        return fields;
    }

    /** A destination is written with its scheme, and an enum's constant as a word such as {@code no-progress}. */
    public JsonFields put(String name, @Nullable Object value) {
        if (value != null) {
            json.put(name, plain(value));
        }
        return this;
    }

    private static Object plain(Object value) {
        if (value instanceof JsonFields nested) {
            return nested.json;
        } else if (value instanceof Enum<?> constant) {
            return word(constant);
        } else if (value instanceof Destination || value instanceof URI) {
            return value.toString();
        } else if (value instanceof List<?> items) {
            return new JsonArray(items.stream().map(JsonFields::plain).toList());
        }
        return value instanceof Record record ? of(record).json : value;
    }

    /** 0 stands for never. */
    public JsonFields time(String name, long utcMs) {
        return put(name, utcMs == 0 ? null : Instant.ofEpochMilli(utcMs));
    }

    public <T> JsonFields list(String name, List<T> items, Function<T, JsonFields> view) {
        return put(name, array(items, view));
    }

    public JsonObject json() {
        return json;
    }

    public static <T> JsonArray array(List<T> items, Function<T, JsonFields> view) {
        return new JsonArray(items.stream().map(item -> view.apply(item).json).toList());
    }

    public static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
