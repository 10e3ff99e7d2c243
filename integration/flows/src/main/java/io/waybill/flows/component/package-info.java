/** What Waybill adds to Camel: the {@code waybill:} component and a streaming XML splitter. */
@NullMarked
package io.waybill.flows.component;

import org.jspecify.annotations.NullMarked;
