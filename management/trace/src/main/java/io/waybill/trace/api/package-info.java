/** What the trace offers its callers: searches, their results and live events. It uses only {@code core}. */
@NullMarked
package io.waybill.trace.api;

import org.jspecify.annotations.NullMarked;
