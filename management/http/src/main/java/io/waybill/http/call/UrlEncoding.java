package io.waybill.http.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads what is URL-encoded: a path, a query or a posted form. */
public final class UrlEncoding {

    private static final int MAX_FIELDS = 1000;

    private UrlEncoding() {}

    /** In their order. A field without {@code =} is empty. */
    public static Map<String, String> parse(String encoded) {
        String[] pairs = encoded.split("&", MAX_FIELDS + 1);
        if (pairs.length > MAX_FIELDS) {
            throw Problem.badRequest("A query or a form may have at most " + MAX_FIELDS + " fields.");
        }
        Map<String, String> fields = new LinkedHashMap<>();
        for (String pair : pairs) {
            String[] halves = pair.split("=", 2);
            String name = decode(halves[0]);
            if (!pair.isEmpty() && fields.put(name, halves.length == 2 ? decode(halves[1]) : "") != null) {
                throw Problem.badRequest(name + " is given more than once.");
            }
        }
        return fields;
    }

    public static Map<String, String> parseQuery(@Nullable String fromHead) {
        return parse(fromHead == null ? "" : ApiCall.utf8(fromHead));
    }

    /** In a path, a plus is a plus. */
    public static String decodePath(String fromHead) {
        return decode(ApiCall.utf8(fromHead).replace("+", "%2B"));
    }

    private static String decode(String text) {
        try {
            return URLDecoder.decode(text, UTF_8);
        } catch (IllegalArgumentException e) {
            throw Problem.badRequest("A % in the URL is not followed by two hexadecimal digits.");
        }
    }
}
