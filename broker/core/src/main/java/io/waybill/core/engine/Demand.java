package io.waybill.core.engine;

import io.waybill.core.port.Selector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Marks a subscription as another broker's.
 *
 * @param account what it lends on
 * @param brokerPath the brokers that the demand has come through
 * @param consumerIds the consumers that it stands for
 * @param filter what may go that way, beside the subscription's selector
 * @param borrowedFilter what a message that is lent to this broker must pass as well, since its lender still holds it
 */
public record Demand(
        String account,
        String peerName,
        List<String> brokerPath,
        List<String> consumerIds,
        @Nullable Selector filter,
        @Nullable Selector borrowedFilter) {}
