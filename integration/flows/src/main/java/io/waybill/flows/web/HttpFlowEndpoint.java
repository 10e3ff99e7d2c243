package io.waybill.flows.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.flows.session.Flow;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.camel.Processor;
import org.apache.camel.component.platform.http.PlatformHttpEndpoint;
import org.jspecify.annotations.Nullable;

/** The path and methods of one flow. It is there while the flow is stopped too, so that callers are told so. */
public final class HttpFlowEndpoint {
    private static final Pattern BROKERS_OWN =
            Pattern.compile("/|/(healthz|readyz|metrics)|/(api/v1|api/message|api/jolokia|admin)(/.*)?");

    final Flow flow;
    final PlatformHttpEndpoint endpoint;
    final Set<String> methods = new TreeSet<>();

    private final List<String> segments;
    private volatile @Nullable Processor route;

    public HttpFlowEndpoint(Flow flow, PlatformHttpEndpoint endpoint) {
        this.flow = flow;
        this.endpoint = endpoint;
        this.segments = segmentsOf(endpoint.getPath());
        if (endpoint.getHttpMethodRestrict() != null) {
            methods.addAll(List.of(endpoint.getHttpMethodRestrict()
                    .toUpperCase(Locale.ROOT)
                    .strip()
                    .split("\\s*,\\s*", -1)));
        }
        if (BROKERS_OWN.matcher(path()).matches()
                || segments.get(0).startsWith("{")
                || (path().equals("/api") && endpoint.isMatchOnUriPrefix())
                || path().startsWith("/api/{")) {
            throw new IllegalArgumentException(
                    "platform-http:" + path() + " would hide a path that the broker serves itself");
        } else if (endpoint.getOauthProfile() != null) {
            throw new IllegalArgumentException("oauthProfile is not supported; callers log in as the broker's users");
        }
    }

    /** Null shuts it. */
    public void leadTo(@Nullable Processor running) {
        route = running;
    }

    @Nullable
    Processor route() {
        return route;
    }

    String path() {
        return "/" + String.join("/", segments);
    }

    boolean takes(String method) {
        return methods.isEmpty() || methods.contains(method);
    }

    boolean clashesWith(HttpFlowEndpoint other) {
        return path().replaceAll("\\{[^/]*", "{}").equals(other.path().replaceAll("\\{[^/]*", "{}"))
                && (methods.isEmpty() || methods.stream().anyMatch(other::takes));
    }

    /** Of two endpoints that match a path, the one with more fixed parts wins. */
    long exactness() {
        return 2 * segments.stream().filter(segment -> !segment.startsWith("{")).count()
                + (endpoint.isMatchOnUriPrefix() ? 0 : 1);
    }

    /** The values of its {@code {name}} parts, not yet decoded, if the path is this endpoint's. */
    Optional<Map<String, String>> match(List<String> asked) {
        if (endpoint.isMatchOnUriPrefix() ? asked.size() < segments.size() : asked.size() != segments.size()) {
            return Optional.empty();
        }
        Map<String, String> variables = new LinkedHashMap<>();
        for (int i = 0; i < segments.size(); i++) {
            String own = segments.get(i);
            if (own.startsWith("{") && own.endsWith("}")) {
                variables.put(own.substring(1, own.length() - 1), asked.get(i));
            } else if (!own.equals(asked.get(i))
                    && !URLEncoder.encode(own, UTF_8).equalsIgnoreCase(asked.get(i))) {
                return Optional.empty();
            }
        }
        return Optional.of(variables);
    }

    static List<String> segmentsOf(String path) {
        return Arrays.stream(path.split("/", -1))
                .filter(segment -> !segment.isEmpty())
                .toList();
    }
}
