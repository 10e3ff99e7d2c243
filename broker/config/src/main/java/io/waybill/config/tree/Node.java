package io.waybill.config.tree;

import io.waybill.config.settings.Place;

/** A part of the tree of settings. */
public sealed interface Node permits Mapping, Sequence, Scalar, Secret, Nothing {

    Place place();
}
