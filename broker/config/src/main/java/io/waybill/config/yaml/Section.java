package io.waybill.config.yaml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.SourceLine;
import io.waybill.core.message.Destination;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** A mapping whose keys have been checked. */
record Section(SettingValue whole, Map<String, SettingValue> values) {

    @FunctionalInterface
    interface Reading<T> {
        T of(SettingValue value) throws ConfigException;
    }

    /** Of a key that is present. */
    SourceLine placeOf(String key) {
        return Objects.requireNonNull(values.get(key)).place();
    }

    boolean has(String key) {
        return values.containsKey(key);
    }

    /** Fails if the key is present. The reason follows its name. */
    void forbid(String key, String why) throws ConfigException {
        if (has(key)) {
            throw placeOf(key).error(key + " " + why);
        }
    }

    /** One that is absent has no keys. */
    Section section(String key, List<String> keys) throws ConfigException {
        return read(key, value -> value.section(keys)).orElse(new Section(whole, Map.of()));
    }

    /** Reads each item of a list, which may be absent. */
    <T> List<T> each(String key, Reading<T> reading) throws ConfigException {
        return read(key, list -> list.each(reading)).orElse(List.of());
    }

    /** Empty if the key is absent. */
    <T> Optional<T> read(String key, Reading<T> reading) throws ConfigException {
        SettingValue value = values.get(key);
        return value == null ? Optional.empty() : Optional.of(reading.of(value));
    }

    <T> T require(String key, Reading<T> reading) throws ConfigException {
        return read(key, reading).orElseThrow(() -> whole.place().error(whole.setting() + " needs the key " + key));
    }

    /** For a section that is about either a queue or a topic. */
    Destination.Kind kind() throws ConfigException {
        if (has("queue") == has("topic")) {
            throw whole.place().error(whole.setting() + " needs exactly one of the keys queue and topic");
        }
        return has("queue") ? Destination.Kind.QUEUE : Destination.Kind.TOPIC;
    }

    /** Reads whichever of the keys queue and topic it has. */
    <T> T readQueueOrTopic(Reading<T> reading) throws ConfigException {
        return require(kind() == Destination.Kind.QUEUE ? "queue" : "topic", reading);
    }
}
