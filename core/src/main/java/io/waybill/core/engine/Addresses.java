package io.waybill.core.engine;

import io.waybill.core.message.Destination;

/** Which destinations the engine can serve. */
final class Addresses {

    static final int MAX_NAME_CHARS = 1024;

    private Addresses() {}

    static void check(Destination destination) throws Refusal {
        String name = destination.name();
        if (name.isBlank() || name.length() > MAX_NAME_CHARS) {
            throw new Refusal(
                    Refusal.Kind.INVALID_DESTINATION,
                    "A destination's name must have from 1 to " + MAX_NAME_CHARS + " characters");
        }

        if (name.indexOf(',') >= 0) {
            throw unsupported("Composite destinations", destination);
        }
    }

    static void checkSubscribable(Destination destination) throws Refusal {
        check(destination);
        for (String part : destination.name().split("\\.", -1)) {
            if (part.equals("*") || part.equals(">")) {
                throw unsupported("Wildcard subscriptions", destination);
            }
        }
    }

    private static Refusal unsupported(String feature, Destination destination) {
        return new Refusal(
                Refusal.Kind.UNSUPPORTED, feature + " are not available in this version of Waybill: " + destination);
    }
}
