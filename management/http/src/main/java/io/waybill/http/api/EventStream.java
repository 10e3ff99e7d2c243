package io.waybill.http.api;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.waybill.http.call.HttpThreads;
import io.waybill.http.call.JsonFields;
import io.waybill.search.ReadableTrace;
import io.waybill.security.Identity;
import io.waybill.trace.api.EventFeed;
import io.waybill.trace.api.TraceEvent;

/** A feed as server-sent events. While the reader is behind the feed is left alone, and turns its overflow into a gap. */
final class EventStream {

    static final String CONTENT_TYPE = "text/event-stream";

    private static final long POLL_MS = 100;

    /** A comment this often keeps a quiet stream from being closed as idle. */
    private static final long KEEP_ALIVE_MS = 15_000;

    private final HttpThreads threads;
    private final EventFeed feed;
    private final Identity reader;
    private final HttpServerResponse response;
    private long quietMs;

    EventStream(HttpThreads threads, EventFeed feed, Identity reader, HttpServerResponse response) {
        this.threads = threads;
        this.feed = feed;
        this.reader = reader;
        this.response = response;
    }

    /** It goes on until the reader leaves, its login is revoked or the broker stops. */
    Future<Void> start() {
        long timer = threads.every(POLL_MS, this::poll, response::reset);
        response.closeHandler(closed -> {
            threads.cancel(timer);
            feed.close();
        });
        return response.setChunked(true)
                .putHeader(HttpHeaders.CONTENT_TYPE, CONTENT_TYPE)
                .write(": following\n\n");
    }

    private void poll() {
        if (reader.rights().isRevoked()) {
            response.reset();
            return;
        }
        if (response.writeQueueFull()) {
            return;
        }
        Buffer out = Buffer.buffer();
        ReadableTrace trace = new ReadableTrace(reader);
        for (TraceEvent event : feed.poll().stream()
                .flatMap(each -> trace.readablePart(each).stream())
                .toList()) {
            out.appendString("data: ")
                    .appendBuffer(JsonFields.of(event).json().toBuffer())
                    .appendString("\n\n");
        }
        quietMs += POLL_MS;
        if (quietMs >= KEEP_ALIVE_MS) {
            out.appendString(":\n\n");
        }
        if (out.length() > 0) {
            quietMs = 0;
            response.write(out);
        }
    }
}
