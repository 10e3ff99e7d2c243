/**
 * From names to backlogs: wildcards, composites, virtual topics and routing paths; rights, admission, and writing messages.
 */
@NullMarked
package io.waybill.core.engine.routing;

import org.jspecify.annotations.NullMarked;
