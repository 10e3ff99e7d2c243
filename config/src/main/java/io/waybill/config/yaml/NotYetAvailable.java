package io.waybill.config.yaml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.Place;
import java.util.List;

/** Names that are reserved for features this version lacks. A file that asks for one is refused, not half obeyed. */
final class NotYetAvailable {

    static final List<String> TOP_KEYS = List.of("cluster");

    private NotYetAvailable() {}

    static ConfigException error(Place place, String feature) {
        return place.error("'" + feature + "' is not available in this version");
    }
}
