package io.waybill.core.engine.feature.mediation;

import io.waybill.core.engine.api.Delivery;
import org.jspecify.annotations.Nullable;

/**
 * What made a message, for the trace.
 *
 * @param step names the flow or mediation
 * @param parent the message that it was made from
 * @param source what else it was made from, such as a file
 */
public record Provenance(
        String step, @Nullable Delivery parent, @Nullable String source) {}
