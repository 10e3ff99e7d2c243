/**
 * The settings as a tree in the shape of waybill.yaml, each node with the line that it came from. Both file formats
 * become such a tree, so one reader builds the model, and converting a file is printing its tree.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.config.tree;

import org.jspecify.annotations.NullMarked;
