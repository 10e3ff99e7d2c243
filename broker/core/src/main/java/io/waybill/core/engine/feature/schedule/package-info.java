/**
 * Scheduled delivery, and the requests that list and remove jobs.
 */
@NullMarked
package io.waybill.core.engine.feature.schedule;

import org.jspecify.annotations.NullMarked;
