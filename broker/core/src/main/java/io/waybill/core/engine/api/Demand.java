package io.waybill.core.engine.api;

import io.waybill.core.port.Selector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Marks a subscription as another broker's.
 *
 * @param transfersId what its transfers are filed under
 * @param brokerPath the brokers that the demand has come through
 * @param consumerIds the consumers that it stands for
 * @param filter what may go that way, beside the subscription's selector
 * @param inboundFilter what a message that is transferred to this broker must pass as well, since its sender still holds it
 */
public record Demand(
        String transfersId,
        String peerName,
        List<String> brokerPath,
        List<String> consumerIds,
        @Nullable Selector filter,
        @Nullable Selector inboundFilter) {}
