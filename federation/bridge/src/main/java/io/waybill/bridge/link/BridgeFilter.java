package io.waybill.bridge.link;

import io.waybill.config.BridgeRules;
import io.waybill.core.message.Destination;
import io.waybill.core.message.SystemQueues;

/** What a bridge's rules let across it. */
public final class BridgeFilter {
    /** However generous the rules, nothing goes further. A longer path could not be read back. */
    public static final int MAX_HOPS = 200;

    private BridgeFilter() {}

    /** Whether the bridge carries this destination or, if it is a pattern, any that it matches. */
    public static boolean carries(BridgeRules rules, Destination destination) {
        if (destination.isTemporary()) {
            return rules.temporaries();
        }
        if (DestinationPatterns.isAdvisory(destination)) {
            return false;
        }
        if (SystemQueues.homeOf(destination) != null) {
            return true;
        }
        if (DestinationPatterns.anyCovers(rules.excluded(), destination)) {
            return false;
        }
        return rules.included().isEmpty()
                || DestinationPatterns.anyOverlaps(rules.included(), destination)
                || DestinationPatterns.anyOverlaps(rules.staticallyIncluded(), destination);
    }

    /** Whether something that has crossed this many bridges may cross one more. */
    public static boolean allowsAnother(int ttl, int hops) {
        return hops < (ttl == BridgeRules.ANY_DISTANCE ? MAX_HOPS : Math.min(ttl, MAX_HOPS));
    }
}
