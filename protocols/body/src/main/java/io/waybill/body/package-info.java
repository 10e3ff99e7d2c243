/** Map and stream bodies as JSON, for the protocols that have no such types. It uses only the core's messages. */
@NullMarked
package io.waybill.body;

import org.jspecify.annotations.NullMarked;
