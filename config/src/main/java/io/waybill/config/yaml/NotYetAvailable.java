package io.waybill.config.yaml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.Place;
import io.waybill.config.settings.Text;
import java.util.List;

/** Names that are reserved for features this version lacks. A file that asks for one is refused, not half obeyed. */
final class NotYetAvailable {

    static final List<String> TOP_KEYS = List.of("network", "flows", "cluster");
    static final List<String> DESTINATION_KEYS = List.of("mediation", "forward", "home");

    private static final List<String> SCHEMES = List.of("ssl", "nio+ssl", "stomp+ssl", "stomp+nio+ssl", "wss", "https");

    private NotYetAvailable() {}

    static void checkScheme(Text uri, String scheme) throws ConfigException {
        if (SCHEMES.contains(scheme)) {
            throw error(uri.place(), scheme + "://");
        }
    }

    static ConfigException error(Place place, String feature) {
        return place.error("'" + feature + "' is not available in this version");
    }
}
