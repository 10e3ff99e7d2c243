package io.waybill.config.tree;

import io.waybill.config.settings.Place;

/**
 * A secret that the file did not spell out.
 *
 * @param source says where it is kept, and is printed in its place
 */
public record Secret(String value, Mapping source) implements Node {

    @Override
    public Place place() {
        return source.place();
    }

    @Override
    public String toString() {
        return "the secret at " + place();
    }
}
