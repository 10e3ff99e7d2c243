/** What becomes of messages that are damaged on disk. */
@NullMarked
package io.waybill.core.engine.feature.quarantine;

import org.jspecify.annotations.NullMarked;
