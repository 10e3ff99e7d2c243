package io.waybill.server.cli.api;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;

/** One request's way to the leader of a cluster: where it may be sent on to, and how long it waits for an election. */
final class LeaderSearch {

    private static final Duration LIMIT = Duration.ofSeconds(10);
    private static final Duration PAUSE = Duration.ofMillis(200);

    private final long startedAtNs = System.nanoTime();

    /**
     * The address of the member that a redirect leads to. The request carries a password, so it goes nowhere else, and
     * never from HTTPS to plain text.
     */
    static String memberAt(String location, JsonNode cluster, String from) throws ApiException {
        for (JsonNode member : cluster.path("members")) {
            String url = member.path("url").asText("").replaceFirst("/+$", "");
            if (url.matches("https?://[\\w.:\\[\\]-]+(/[\\w./-]*)?") && location.startsWith(url + "/")) {
                if (from.startsWith("https:") && !url.startsWith("https:")) {
                    throw new ApiException("the leader is at " + url + ", which has no TLS; to go there, set --url");
                }
                return url;
            }
        }
        throw new ApiException(from + " redirects to " + location + ", which is not a node of its cluster");
    }

    /** Rests before the next try, or throws the reason for it once the time is up. */
    void pauseOrThrow(ApiException reason) throws ApiException {
        if (System.nanoTime() - startedAtNs > LIMIT.toNanos()) {
            throw reason;
        }
        try {
            Thread.sleep(PAUSE.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw reason;
        }
    }
}
