package io.waybill.http;

import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;

/** The form of every error response: RFC 9457's {@code application/problem+json}. */
final class Problem {

    private Problem() {}

    static void send(RoutingContext request, int status, String detail) {
        HttpServerResponse response = request.response().setStatusCode(status);
        JsonObject problem = new JsonObject()
                .put("title", response.getStatusMessage())
                .put("status", status)
                .put("detail", detail);
        response.putHeader(HttpHeaders.CONTENT_TYPE, "application/problem+json")
                .putHeader(HttpHeaders.CACHE_CONTROL, "no-store")
                .end(problem.toBuffer());
    }
}
