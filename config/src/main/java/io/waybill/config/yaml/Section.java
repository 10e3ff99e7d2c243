package io.waybill.config.yaml;

import io.waybill.config.ConfigException;
import java.util.Map;
import java.util.Optional;

/** A YAML mapping whose keys have been checked. */
record Section(Map<String, Value> values) {

    @FunctionalInterface
    interface Reading<T> {
        T of(Value value) throws ConfigException;
    }

    /** Empty if the key is absent. */
    <T> Optional<T> read(String key, Reading<T> reading) throws ConfigException {
        Value value = values.get(key);
        return value == null ? Optional.empty() : Optional.of(reading.of(value));
    }
}
