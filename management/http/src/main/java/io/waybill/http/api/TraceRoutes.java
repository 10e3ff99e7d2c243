package io.waybill.http.api;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.waybill.http.call.ApiCall;
import io.waybill.http.call.HttpThreads;
import io.waybill.http.call.JsonFields;
import io.waybill.http.call.Problem;
import io.waybill.http.call.RequestParameters;
import io.waybill.search.NetworkSearch;
import io.waybill.search.ReadableTrace;
import io.waybill.security.Identity;
import io.waybill.trace.api.DestinationFilter;
import io.waybill.trace.api.MessageFinder;
import io.waybill.trace.api.SearchResult;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The routes that ask the trace. */
record TraceRoutes(HttpThreads threads, MessageFinder finder, NetworkSearch inquiries) {

    static final String PARAMETERS = "key by id correlationId group destination since until limit";

    /** These refine a search. Every other parameter says what to look for. */
    private static final List<String> REFINEMENTS = List.of("by", "since", "until", "limit");

    Future<Void> find(ApiCall call) {
        return threads.onLoop(start(call.caller(), call.query(), call.limit()))
                .compose(findings -> threads.answer(call, () -> JsonFields.of(findings)));
    }

    Future<Void> follow(ApiCall call) {
        DestinationFilter destinations = filter(call.query().text("destination"));
        if (call.request().method().equals(HttpMethod.HEAD)) {
            return call.answer(200, EventStream.CONTENT_TYPE, Buffer.buffer());
        }
        return new EventStream(
                        threads,
                        finder.follow(destinations),
                        call.caller(),
                        call.request().response())
                .start();
    }

    private CompletableFuture<SearchResult> start(Identity caller, RequestParameters query, int limit) {
        List<String> subjects = query.names().stream()
                .filter(name -> !REFINEMENTS.contains(name))
                .toList();
        if (subjects.size() != 1) {
            throw Problem.badRequest("Give exactly one of key, id, correlationId, group, destination, "
                    + "or a property that trace.search lists.");
        }
        String subject = subjects.get(0);
        onlyWith("key", subject, query, "by");
        onlyWith("destination", subject, query, "since");
        onlyWith("destination", subject, query, "until");
        String value = query.required(subject);
        return switch (subject) {
            case "destination" ->
                new ReadableTrace(caller)
                        .find(
                                most -> finder.list(
                                        filter(value),
                                        query.timeMs("since", 0),
                                        query.timeMs("until", Long.MAX_VALUE),
                                        most),
                                limit);
            case "key" -> byKey(caller, query.text("by"), value, limit);
            case "correlationId" -> byKey(caller, MessageFinder.BY_CORRELATION_ID, value, limit);
            default -> byKey(caller, subject, value, limit);
        };
    }

    private CompletableFuture<SearchResult> byKey(Identity caller, @Nullable String kind, String key, int limit) {
        return inquiries
                .find(caller, kind, key, limit)
                .exceptionallyCompose(failure -> CompletableFuture.failedFuture(
                        failure.getCause() instanceof IllegalArgumentException unknownKind
                                ? Problem.badRequest(String.valueOf(unknownKind.getMessage()))
                                : failure));
    }

    private static void onlyWith(String needed, String subject, RequestParameters query, String refinement) {
        if (query.text(refinement) != null && !subject.equals(needed)) {
            throw Problem.badRequest(refinement + " goes only with " + needed + ".");
        }
    }

    private static DestinationFilter filter(@Nullable String pattern) {
        try {
            return pattern == null ? DestinationFilter.ALL : DestinationFilter.parse(pattern);
        } catch (IllegalArgumentException malformed) {
            throw Problem.badRequest("destination: " + malformed.getMessage());
        }
    }
}
