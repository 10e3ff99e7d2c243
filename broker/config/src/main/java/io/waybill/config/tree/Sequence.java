package io.waybill.config.tree;

import io.waybill.config.settings.SettingText;
import io.waybill.config.settings.SourceLine;
import java.util.ArrayList;
import java.util.List;

/** A list of values. */
public record Sequence(SourceLine place, List<ConfigNode> items) implements ConfigNode {

    public Sequence(SourceLine place) {
        this(place, new ArrayList<>());
    }

    public void add(ConfigNode item) {
        items.add(item);
    }

    public void add(SettingText item) {
        add(new Scalar(item));
    }

    public Mapping addMapping(SourceLine at) {
        Mapping item = new Mapping(at);
        add(item);
        return item;
    }
}
