package io.waybill.flows.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.core.message.JmsHeader;
import io.waybill.flows.session.FlowMessage;
import io.waybill.flows.text.BadInputException;
import io.waybill.http.flow.FlowEndpoint;
import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a route may see of a request's headers and query. Whatever it sees can become a message's property. */
final class RequestHeaders {
    static final String IDEMPOTENCY_KEY = "Idempotency-Key";

    private static final Pattern CREDENTIALS = Pattern.compile(
            "(?i).*(authoriz|authentica|cookie|token|secret|passw|credential|api[-_]?key|session[-_]?id|jwt).*|x-auth.*");

    private static final Pattern TRANSPORT = Pattern.compile(
            "(?i)connection|keep-alive|te|trailers?|transfer-encoding|upgrade.*|proxy-.*"
                    + "|http2-settings|host|expect|content-length|accept(-.*)?|origin|referer|user-agent|sec-.*|via|forwarded|x-forwarded-.*");

    /** The broker acts on these. Camel's other components take their orders from names with a dot. */
    private static final Pattern STEERING = Pattern.compile("(?i)JMS.*|_?AMQ_.*|Waybill.*|.*\\..*");

    private static final List<String> CALLERS_TO_SET = List.of(
            JmsHeader.GROUP.key(),
            JmsHeader.GROUP_SEQUENCE.key(),
            JmsHeader.CORRELATION_ID.key(),
            JmsHeader.TYPE.key());

    private RequestHeaders() {}

    /** Values of one name are joined with commas. A path's variable wins over the query, and that over a header. */
    static Map<String, @Nullable Object> of(FlowEndpoint.Request request, Map<String, String> pathVariables) {
        Set<String> hopByHop = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        hopByHop.addAll(List.of(
                Objects.toString(header(request, "Connection"), "").strip().split("\\s*,\\s*", -1)));
        Map<String, @Nullable Object> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        request.headers().stream()
                .filter(header -> !hopByHop.contains(header.getKey())
                        && !TRANSPORT.matcher(header.getKey()).matches())
                .forEach(header -> add(header.getKey(), header.getValue(), headers));
        Map<String, @Nullable Object> query = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (String pair : Objects.toString(request.query(), "").split("&", -1)) {
            String[] halves = pair.split("=", 2);
            add(decode(halves[0]), halves.length == 2 ? decode(halves[1]) : "", query);
        }
        headers.putAll(query);
        pathVariables.forEach((name, value) -> headers.put(name, decode(value.replace("+", "%2B"))));
        return headers;
    }

    static @Nullable String header(FlowEndpoint.Request request, String name) {
        return request.headers().stream()
                .filter(header -> header.getKey().equalsIgnoreCase(name))
                .map(Map.Entry::getValue)
                .reduce((one, other) -> one + ", " + other)
                .orElse(null);
    }

    private static void add(String name, String value, Map<String, @Nullable Object> headers) {
        String standard = CALLERS_TO_SET.stream()
                .filter(name::equalsIgnoreCase)
                .findFirst()
                .orElse(null);
        if (standard != null) {
            headers.put(standard, value);
        } else if (name.matches("[^\\s\\p{Cntrl}]+")
                && !FlowMessage.steersCamel(name)
                && !CREDENTIALS.matcher(name).matches()
                && !STEERING.matcher(name).matches()) {
            headers.merge(name, value, (earlier, later) -> earlier + ", " + later);
        }
    }

    private static String decode(String text) {
        try {
            return URLDecoder.decode(text, UTF_8);
        } catch (IllegalArgumentException e) {
            throw new BadInputException("A % in the URL is not followed by two hexadecimal digits");
        }
    }
}
