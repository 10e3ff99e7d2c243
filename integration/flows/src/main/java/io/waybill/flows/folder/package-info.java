/**
 * Watched folders. Camel chooses the files, and these classes see that each is stored exactly once, by a two-phase
 * commit between the folder and the broker.
 */
@NullMarked
package io.waybill.flows.folder;

import org.jspecify.annotations.NullMarked;
