package io.waybill.embedded.vm;

import io.waybill.embedded.BrokerRegistry;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.activemq.util.IntrospectionSupport;
import org.apache.activemq.util.URISupport;
import org.apache.activemq.util.URISupport.CompositeData;

/**
 * Either {@code vm://name?options} or {@code vm:(broker:(connectors)?options)?options}. The client has already taken
 * the {@code jms.} options out.
 *
 * @param broker describes the broker to start if none has that name
 */
record VmUrl(String name, URI broker, boolean create, long waitForStartMs) {

    /** These tune ActiveMQ's own in-process queue. */
    private static final Set<String> NOT_NEEDED =
            Set.of("async", "asyncQueueDepth", "marshal", "network", "wireFormat");

    static VmUrl parse(URI location) throws URISyntaxException {
        CompositeData composite = URISupport.parseComposite(location);
        URI[] parts = composite.getComponents();
        String name;
        URI broker;
        Map<String, String> options;
        if (parts.length == 1 && "broker".equals(parts[0].getScheme())) {
            broker = parts[0];
            CompositeData inner = URISupport.parseComposite(broker);
            name = inner.getPath() != null
                    ? inner.getPath()
                    : inner.getParameters().get("brokerName");
            options = new TreeMap<>(composite.getParameters());
        } else {
            name = location.getHost() != null ? location.getHost() : location.getAuthority();
            options = new TreeMap<>(URISupport.parseParameters(location));
            String query = URISupport.createQueryString(IntrospectionSupport.extractProperties(options, "broker."));
            broker = new URI(Objects.requireNonNullElse(options.remove("brokerConfig"), "broker:()?" + query));
        }
        boolean create = !"false".equals(options.remove("create"));
        long waitForStartMs = milliseconds(Objects.requireNonNullElse(options.remove("waitForStart"), "0"));
        options.keySet().removeIf(option -> NOT_NEEDED.contains(option) || option.startsWith("wireFormat."));
        if (!options.isEmpty()) {
            throw new IllegalArgumentException("Invalid connect parameters: " + options);
        }
        return new VmUrl(Objects.requireNonNullElse(name, BrokerRegistry.DEFAULT_NAME), broker, create, waitForStartMs);
    }

    private static long milliseconds(String waitForStart) {
        try {
            return Long.parseLong(waitForStart);
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("waitForStart must be milliseconds, not '" + waitForStart + "'", e);
        }
    }
}
