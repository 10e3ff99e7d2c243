package io.waybill.flows.session;

import io.waybill.core.message.Destination;
import io.waybill.flows.text.BadInputException;

/** Destinations as flows write them. */
public final class FlowDestinations {
    private FlowDestinations() {}

    /** Takes {@code orders}, {@code queue://orders}, {@code topic://prices} and the temporary kinds. */
    public static Destination parse(String text) {
        return checked(Destination.parse(text, Destination.Kind.QUEUE));
    }

    /** The JMS client parses each name that a message carries, and drops its connection over one that it cannot. */
    public static Destination checked(Destination destination) {
        String name = destination.name();
        if (name.trim().isEmpty() || name.contains("?") || name.contains(",") || name.contains("://")) {
            throw new BadInputException(
                    "'" + name + "' cannot name a destination: it is blank, or has a ?, a comma or ://");
        }
        return destination;
    }
}
