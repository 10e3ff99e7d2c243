/**
 * Names that the broker answers itself, such as those of statistics requests.
 */
@NullMarked
package io.waybill.core.engine.feature.service;

import org.jspecify.annotations.NullMarked;
