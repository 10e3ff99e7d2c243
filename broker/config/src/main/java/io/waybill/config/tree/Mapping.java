package io.waybill.config.tree;

import io.waybill.config.settings.SettingText;
import io.waybill.config.settings.SourceLine;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Keys with their values, in the order in which they were first set. */
public final class Mapping implements ConfigNode {

    /** Lists that a later file replaces. To all others it adds. */
    private static final Set<String> REPLACED_LISTS = Set.of("listeners", "search");

    private final SourceLine place;
    private final Map<String, ConfigNode> values = new LinkedHashMap<>();
    private final Map<String, SourceLine> keyPlaces = new HashMap<>();

    public Mapping(SourceLine place) {
        this.place = place;
    }

    @Override
    public SourceLine place() {
        return place;
    }

    public Map<String, ConfigNode> values() {
        return Collections.unmodifiableMap(values);
    }

    public boolean has(String key) {
        return values.containsKey(key);
    }

    public SourceLine placeOfKey(String key) {
        return keyPlaces.getOrDefault(key, place);
    }

    public void put(String key, SourceLine keyPlace, ConfigNode value) {
        values.put(key, value);
        keyPlaces.put(key, keyPlace);
    }

    public void put(String key, ConfigNode value) {
        put(key, value.place(), value);
    }

    public void put(String key, SettingText value) {
        put(key, new Scalar(value));
    }

    public void put(String key, Optional<SettingText> value) {
        value.ifPresent(present -> put(key, present));
    }

    public void put(String key, String value) {
        put(key, new SettingText(place, key, value));
    }

    /** The mapping under a key, made if there is none yet. */
    public Mapping mapping(String key, SourceLine at) {
        if (values.get(key) instanceof Mapping present) {
            return present;
        }
        Mapping made = new Mapping(at);
        put(key, made);
        return made;
    }

    /** The list under a key, made if there is none yet. */
    public Sequence list(String key) {
        if (values.get(key) instanceof Sequence present) {
            return present;
        }
        Sequence made = new Sequence(place);
        put(key, made);
        return made;
    }

    /** Lets a later file's settings win, key by key. */
    public void merge(Mapping later) {
        later.values.forEach((key, value) -> {
            ConfigNode earlier = values.get(key);
            if (earlier instanceof Mapping into
                    && value instanceof Mapping from
                    && !key.endsWith("password")
                    && !key.endsWith("secret")) {
                into.merge(from);
            } else if (earlier instanceof Sequence into
                    && value instanceof Sequence from
                    && !REPLACED_LISTS.contains(key)) {
                from.items().forEach(into::add);
            } else if (!(value instanceof EmptyNode && (earlier instanceof Mapping || earlier instanceof Sequence))) {
                put(key, later.placeOfKey(key), value);
            }
        });
    }
}
