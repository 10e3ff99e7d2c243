package io.waybill.server.cli.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.core.message.Destination;
import java.net.URLEncoder;
import org.jspecify.annotations.Nullable;

/** A path under {@code /api/v1} and its query. Every part is encoded, so a name cannot become another route. */
public final class ApiPath {

    private final String path;
    private final String query;

    private ApiPath(String path, String query) {
        this.path = path;
        this.query = query;
    }

    public static ApiPath to(String... segments) {
        return new ApiPath("/api/v1", "").then(segments);
    }

    public static ApiPath to(Destination destination) {
        return to(destination.isTopic() ? "topics" : "queues", destination.name());
    }

    public ApiPath then(String... segments) {
        StringBuilder longer = new StringBuilder(path);
        for (String segment : segments) {
            longer.append('/').append(encoded(segment));
        }
        return new ApiPath(longer.toString(), query);
    }

    /** Leaves the parameter out if it has no value. */
    public ApiPath with(String parameter, @Nullable Object value) {
        if (value == null) {
            return this;
        }
        return new ApiPath(path, query + (query.isEmpty() ? "?" : "&") + parameter + "=" + encoded(value.toString()));
    }

    @Override
    public String toString() {
        return path + query;
    }

    private static String encoded(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
