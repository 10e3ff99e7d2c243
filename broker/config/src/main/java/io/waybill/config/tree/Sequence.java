package io.waybill.config.tree;

import io.waybill.config.settings.Place;
import io.waybill.config.settings.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A list of values. */
public final class Sequence implements Node {

    private final Place place;
    private final List<Node> items = new ArrayList<>();

    public Sequence(Place place) {
        this.place = place;
    }

    @Override
    public Place place() {
        return place;
    }

    public List<Node> items() {
        return Collections.unmodifiableList(items);
    }

    public void add(Node item) {
        items.add(item);
    }

    public void add(Text item) {
        add(new Scalar(item));
    }

    public void add(String item) {
        add(new Text(place, "an entry", item));
    }

    public Mapping addMapping(Place at) {
        Mapping item = new Mapping(at);
        add(item);
        return item;
    }
}
