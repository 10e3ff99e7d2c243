package io.waybill.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Searches Waybill's trace over HTTP, and fails the run if an answer is wrong or admits to a gap. */
public record TraceSearchClient(int httpPort) {
    private static final Pattern ID = Pattern.compile("\"id\"\\s*:\\s*\"([^\"]+)\"");
    private static final Pattern GAP = Pattern.compile("\"gaps\"\\s*:\\s*\\[\\s*\\{");

    /** The id of the last message that was sent there. */
    public String newestIdOn(String destination) throws IOException {
        Matcher id = ID.matcher(get("limit=1&destination=", destination));
        if (!id.find()) {
            throw new IllegalStateException("the trace lists no message for " + destination);
        }
        return id.group(1);
    }

    /** Searches by every kind of key, as {@code waybill where} does. */
    public void find(String key, boolean exists) throws IOException {
        if (ID.matcher(get("key=", key)).find() != exists) {
            throw new IllegalStateException("the trace " + (exists ? "misses " : "invents ") + key);
        }
    }

    private String get(String query, String value) throws IOException {
        URI uri = URI.create(
                "http://127.0.0.1:" + httpPort + "/api/v1/messages?" + query + URLEncoder.encode(value, UTF_8));
        try (InputStream in = uri.toURL().openStream()) {
            String answer = new String(in.readAllBytes(), UTF_8);
            if (GAP.matcher(answer).find()) {
                throw new IllegalStateException("the trace reports a gap: " + uri);
            }
            return answer;
        }
    }
}
