package io.waybill.bridge.link;

import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPattern;
import java.util.Collection;

/** Compares destinations whose names may have wildcards. */
public final class DestinationPatterns {
    public static final String ADVISORIES = "ActiveMQ.Advisory.";

    /** The topics on which a broker asks for a virtual topic or a composite, on behalf of those that it leads to. */
    public static final Destination VIRTUAL_DEMAND = Destination.topic(ADVISORIES + "VirtualDestination.Consumer.>");

    private DestinationPatterns() {}

    public static boolean isAdvisory(Destination destination) {
        return destination.isTopic() && destination.name().startsWith(ADVISORIES);
    }

    /** Whether all that the second stands for is matched by the first. */
    public static boolean covers(Destination broad, Destination narrow) {
        if (!broad.hasWildcard()) {
            return broad.equals(narrow);
        }
        // Read as a plain name, the narrow one's > would be matched by a *.
        return broad.kind() == narrow.kind()
                && pattern(broad).matches(narrow.name())
                && (!narrow.name().endsWith(">") || pattern(broad).matches(narrow.name() + ".>"));
    }

    public static boolean anyCovers(Collection<Destination> broad, Destination narrow) {
        return broad.stream().anyMatch(each -> covers(each, narrow));
    }

    public static boolean anyOverlaps(Collection<Destination> some, Destination other) {
        return some.stream().anyMatch(each -> overlap(each, other));
    }

    /** Whether some destination is matched by both. */
    public static boolean overlap(Destination one, Destination other) {
        return one.kind() == other.kind() && pattern(one).overlaps(pattern(other));
    }

    private static DestinationPattern pattern(Destination destination) {
        return DestinationPattern.lenient(destination.name());
    }
}
