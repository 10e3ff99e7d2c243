/** Mediations: the consumer of a mediation point, and Java handlers. It does not use Camel. */
@NullMarked
package io.waybill.flows.mediation;

import org.jspecify.annotations.NullMarked;
