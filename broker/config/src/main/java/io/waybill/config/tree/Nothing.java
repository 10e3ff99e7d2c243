package io.waybill.config.tree;

import io.waybill.config.settings.Place;

/** What stands after a key that has no value, as when all below it is commented out. */
public record Nothing(Place place) implements Node {}
