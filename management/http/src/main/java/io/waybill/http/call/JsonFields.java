package io.waybill.http.call;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.waybill.core.message.Destination;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A JSON object in the API's style: a field without a value is left out, and times are ISO 8601 in UTC. */
public final class JsonFields {

    private final JsonObject json = new JsonObject();

    /** A destination is written with its scheme, and an enum's constant as a word such as {@code no-progress}. */
    public JsonFields put(String name, @Nullable Object value) {
        if (value instanceof JsonFields nested) {
            json.put(name, nested.json);
        } else if (value instanceof Enum<?> constant) {
            json.put(name, word(constant));
        } else if (value instanceof Destination) {
            json.put(name, value.toString());
        } else if (value != null) {
            json.put(name, value);
        }
        return this;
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
