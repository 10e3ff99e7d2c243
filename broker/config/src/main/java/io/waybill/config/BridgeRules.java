package io.waybill.config;

import io.waybill.core.message.Destination;
import java.util.List;

/**
 * What a bridge carries, and how. A duplex bridge has the same rules in both directions. Destinations may be patterns.
 *
 * @param messageTtl how many bridges a message may cross, or {@link #ANY_DISTANCE}
 * @param consumerTtl over how many bridges a consumer's demand is heard, or {@link #ANY_DISTANCE}
 * @param conduit whether the remote consumers of one destination count as one
 * @param dynamicOnly whether durable demand waits for its consumer to come online after a reconnect
 * @param decreasePriority whether local consumers are preferred, and near ones to far ones
 * @param prefetch how many messages may be on their way for one remote consumer
 * @param temporaries whether temporary destinations are bridged
 * @param staticOnly whether remote consumers are ignored
 * @param virtualDemand whether the other broker may ask for the virtual topics and composites that lead to its consumers
 * @param included if there are any, only demand for these is heard
 * @param staticallyIncluded forwarded whether or not anybody asks
 */
public record BridgeRules(
        boolean duplex,
        int messageTtl,
        int consumerTtl,
        boolean conduit,
        boolean dynamicOnly,
        boolean decreasePriority,
        int prefetch,
        boolean temporaries,
        boolean staticOnly,
        boolean virtualDemand,
        List<Destination> included,
        List<Destination> staticallyIncluded,
        List<Destination> excluded) {

    public static final int ANY_DISTANCE = -1;

    /** As in ActiveMQ Classic. */
    public static final BridgeRules DEFAULT =
            new BridgeRules(false, 1, 1, true, false, true, 1000, true, false, false, List.of(), List.of(), List.of());
}
