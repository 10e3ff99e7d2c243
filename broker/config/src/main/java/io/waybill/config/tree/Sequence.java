package io.waybill.config.tree;

import io.waybill.config.settings.SettingText;
import io.waybill.config.settings.SourceLine;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A list of values. */
public final class Sequence implements ConfigNode {

    private final SourceLine place;
    private final List<ConfigNode> items = new ArrayList<>();

    public Sequence(SourceLine place) {
        this.place = place;
    }

    @Override
    public SourceLine place() {
        return place;
    }

    public List<ConfigNode> items() {
        return Collections.unmodifiableList(items);
    }

    public void add(ConfigNode item) {
        items.add(item);
    }

    public void add(SettingText item) {
        add(new Scalar(item));
    }

    public void add(String item) {
        add(new SettingText(place, "an entry", item));
    }

    public Mapping addMapping(SourceLine at) {
        Mapping item = new Mapping(at);
        add(item);
        return item;
    }
}
