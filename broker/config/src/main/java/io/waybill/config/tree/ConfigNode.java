package io.waybill.config.tree;

import io.waybill.config.settings.SourceLine;

/** A part of the tree of settings. */
public sealed interface ConfigNode permits Mapping, Sequence, Scalar, SecretReference, EmptyNode {

    SourceLine place();
}
