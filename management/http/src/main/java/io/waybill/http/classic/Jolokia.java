package io.waybill.http.classic;

import io.vertx.core.json.JsonObject;
import io.waybill.monitoring.BeanFinder;
import io.waybill.monitoring.BeanSnapshot;
import io.waybill.monitoring.Caller;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.management.AttributeNotFoundException;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.MBeanException;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.TabularData;
import org.jspecify.annotations.Nullable;

/**
 * Answers one request in Jolokia's protocol. Jolokia's own agent serves a whole MBean server, so it
 * could show neither one broker of several nor only what a user may read.
 *
 * @param caller null if the request may call no operation
 */
record Jolokia(
        BeanFinder beans,
        String brokerVersion,
        JolokiaRequest request,
        @Nullable Caller caller) {

    private static final String PROTOCOL_VERSION = "7.2";
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ssXXX", Locale.ROOT).withZone(ZoneOffset.UTC);

    /** A failure is an answer too, with its own {@code status}. */
    JsonObject answer() {
        JsonObject answer = new JsonObject().put("request", request.json());
        try {
            return answer.put("value", value())
                    .put("timestamp", Instant.now().getEpochSecond())
                    .put("status", 200);
        } catch (InstanceNotFoundException | AttributeNotFoundException e) {
            return failure(answer, 404, e);
        } catch (MBeanException e) {
            return failure(answer, 500, e);
        } catch (JMException | IllegalArgumentException e) {
            return failure(answer, 400, e);
        } catch (UnsupportedOperationException | SecurityException e) {
            return failure(answer, 403, e);
        }
    }

    private @Nullable Object value() throws JMException {
        return switch (request.type()) {
            case "read" -> follow(read(objectName()), request.path());
            case "search" ->
                beans.matching(objectName()).stream()
                        .map(bean -> spell(bean.name()))
                        .toList();
            case "version" ->
                Map.of(
                        "agent", brokerVersion,
                        "protocol", PROTOCOL_VERSION,
                        "info", Map.of("product", "waybill", "version", brokerVersion));
            case "exec" -> exec();
            case "write", "list", "notification" ->
                throw new UnsupportedOperationException(
                        "Waybill answers only read, search, exec and version; its own API is under /api/v1");
            default -> throw new IllegalArgumentException("No type with name '" + request.type() + "' exists");
        };
    }

    private @Nullable Object exec() throws JMException {
        if (caller == null) {
            throw new SecurityException(
                    "Operations are refused to a HEAD, and to a browser that is not on one of the broker's own pages");
        }
        return json(beans.invoke(caller, objectName(), request.operation(), request.arguments()));
    }

    private ObjectName objectName() throws MalformedObjectNameException {
        return new ObjectName(request.mbean());
    }

    private @Nullable Object read(ObjectName name) throws JMException {
        List<BeanSnapshot<?>> found = beans.matching(name);
        if (found.isEmpty()) {
            throw new InstanceNotFoundException(request.mbean());
        }
        List<String> asked = request.attributes();
        if (!name.isPattern()) {
            BeanSnapshot<?> bean = found.get(0);
            return request.namesOneAttribute()
                    ? json(bean.read(asked.get(0)))
                    : values(bean, asked.isEmpty() ? List.copyOf(bean.attributes()) : asked);
        }
        Map<String, Object> byName = new LinkedHashMap<>();
        for (BeanSnapshot<?> bean : found) {
            List<String> own = bean.attributes().stream()
                    .filter(attribute -> asked.isEmpty() || asked.contains(attribute))
                    .toList();
            if (!own.isEmpty()) {
                byName.put(spell(bean.name()), values(bean, own));
            }
        }
        if (byName.isEmpty()) {
            throw new AttributeNotFoundException("No MBean that matches " + request.mbean() + " has " + asked);
        }
        return byName;
    }

    private Map<String, @Nullable Object> values(BeanSnapshot<?> bean, List<String> attributes) throws JMException {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        for (String attribute : attributes) {
            if (bean.attributes().contains(attribute) || !request.option("ignoreErrors", false)) {
                values.put(attribute, json(bean.read(attribute)));
            }
        }
        return values;
    }

    private @Nullable Object json(@Nullable Object value) {
        if (value instanceof Object[] array) {
            return Arrays.stream(array).map(this::json).toList();
        } else if (value instanceof ObjectName name) {
            return Map.of("objectName", spell(name));
        } else if (value instanceof Date time) {
            return TIME.format(time.toInstant());
        }
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        if (value instanceof CompositeData data) {
            data.getCompositeType().keySet().forEach(key -> fields.put(key, json(data.get(key))));
        } else if (value instanceof TabularData table) {
            // Every table here is one of keys and values, which Jolokia shows as a plain object.
            table.values().stream()
                    .map(CompositeData.class::cast)
                    .forEach(row -> fields.put(String.valueOf(row.get("key")), row.get("value")));
        } else {
            return value;
        }
        return fields;
    }

    private String spell(ObjectName name) {
        return request.option("canonicalNaming", true) ? name.getCanonicalName() : name.toString();
    }

    private static @Nullable Object follow(@Nullable Object value, List<String> path) throws JMException {
        Object at = value;
        for (String step : path) {
            if (at instanceof Map<?, ?> map && map.containsKey(step)) {
                at = map.get(step);
            } else if (at instanceof List<?> list && step.matches("\\d{1,9}") && Integer.parseInt(step) < list.size()) {
                at = list.get(Integer.parseInt(step));
            } else {
                throw new AttributeNotFoundException("The value has no part '" + step + "'");
            }
        }
        return at;
    }

    private static JsonObject failure(JsonObject answer, int status, Exception cause) {
        String type = cause.getClass().getName();
        return answer.put("error_type", type)
                .put("error", type + " : " + cause.getMessage())
                .put("status", status);
    }
}
