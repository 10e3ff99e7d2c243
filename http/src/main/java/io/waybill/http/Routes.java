package io.waybill.http;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Route;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every path that the broker answers. */
final class Routes {

    private static final Logger LOG = LoggerFactory.getLogger(Routes.class);

    private Routes() {}

    static Router of(Vertx vertx, BooleanSupplier ready) {
        Router router = Router.router(vertx);
        readable(router, "/healthz").handler(request -> text(request, "ok"));
        readable(router, "/readyz").handler(request -> {
            if (ready.getAsBoolean()) {
                text(request, "ready");
            } else {
                Problem.send(request, 503, "The broker is not accepting clients.");
            }
        });

        router.errorHandler(400, request -> Problem.send(request, 400, "The path or the Host header is malformed."));
        router.errorHandler(404, request -> Problem.send(request, 404, "Nothing is served at this path."));
        router.errorHandler(405, request -> {
            request.response().putHeader(HttpHeaders.ALLOW, "GET, HEAD");
            Problem.send(request, 405, "This path can only be read.");
        });
        router.errorHandler(500, request -> {
            LOG.error("Could not answer {}", request.request().path(), request.failure());
            Problem.send(request, 500, "The request failed; the broker's log says why.");
        });
        return router;
    }

    private static Route readable(Router router, String path) {
        return router.route(path).method(HttpMethod.GET).method(HttpMethod.HEAD);
    }

    private static void text(RoutingContext request, String line) {
        request.response()
                .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain; charset=utf-8")
                .putHeader(HttpHeaders.CACHE_CONTROL, "no-store")
                .end(line + "\n");
    }
}
