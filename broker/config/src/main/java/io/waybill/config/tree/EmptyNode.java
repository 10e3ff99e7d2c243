package io.waybill.config.tree;

import io.waybill.config.settings.SourceLine;

/** What stands after a key that has no value, as when all below it is commented out. */
public record EmptyNode(SourceLine place) implements ConfigNode {}
