package io.waybill.config.yaml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.Place;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** A YAML mapping whose keys have been checked. */
record Section(Map<String, Value> values) {

    @FunctionalInterface
    interface Reading<T> {
        T of(Value value) throws ConfigException;
    }

    /** Of a key that is present. */
    Place placeOf(String key) {
        return Objects.requireNonNull(values.get(key)).place();
    }

    /** Empty if the key is absent. */
    <T> Optional<T> read(String key, Reading<T> reading) throws ConfigException {
        Value value = values.get(key);
        return value == null ? Optional.empty() : Optional.of(reading.of(value));
    }
}
