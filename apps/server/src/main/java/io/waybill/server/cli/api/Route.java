package io.waybill.server.cli.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.core.message.Destination;
import java.net.URLEncoder;
import org.jspecify.annotations.Nullable;

/** A path under {@code /api/v1} and its query. Every part is encoded, so a name cannot become another route. */
public final class Route {

    private final String path;
    private final String query;

    private Route(String path, String query) {
        this.path = path;
        this.query = query;
    }

    public static Route to(String... segments) {
        return new Route("/api/v1", "").then(segments);
    }

    public static Route to(Destination destination) {
        return to(destination.isTopic() ? "topics" : "queues", destination.name());
    }

    public Route then(String... segments) {
        StringBuilder longer = new StringBuilder(path);
        for (String segment : segments) {
            longer.append('/').append(encoded(segment));
        }
        return new Route(longer.toString(), query);
    }

    /** Leaves the parameter out if it has no value. */
    public Route with(String parameter, @Nullable Object value) {
        if (value == null) {
            return this;
        }
        return new Route(path, query + (query.isEmpty() ? "?" : "&") + parameter + "=" + encoded(value.toString()));
    }

    @Override
    public String toString() {
        return path + query;
    }

    private static String encoded(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
