package io.waybill.http;

import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Route;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.waybill.core.engine.GroupAction;
import java.util.List;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every path that the broker answers. */
final class Routes {

    private static final Logger LOG = LoggerFactory.getLogger(Routes.class);

    private static final String QUEUE = "/api/v1/queues/(?<name>[^/]+)";

    private Routes() {}

    static Router of(Vertx vertx, BooleanSupplier ready, LocalOnly guard, QueueApi queues) {
        Router router = Router.router(vertx);
        router.route("/healthz").handler(reads()).handler(request -> text(request, "ok"));
        router.route("/readyz").handler(reads()).handler(request -> {
            if (ready.getAsBoolean()) {
                text(request, "ready");
            } else {
                Problem.send(request, 503, "The broker is not accepting clients.");
            }
        });

        // The guard stands before every later route, whatever its path.
        router.route().handler(guard);
        api(router, "/api/v1/queues", reads()).handler(queues::list);
        api(router, QUEUE, reads()).handler(queues::show);
        api(router, QUEUE + "/redrive", posts(), "group").handler(queues::redrive);
        for (GroupAction action : GroupAction.values()) {
            String verb = action.name().toLowerCase(Locale.ROOT).replace('_', '-');
            api(router, QUEUE + "/groups/(?<group>[^/]*)/" + verb, posts())
                    .handler(request -> queues.act(request, action));
        }

        router.errorHandler(400, request -> Problem.send(request, 400, "The URL or the Host header is malformed."));
        router.errorHandler(404, request -> Problem.send(request, 404, "Nothing is served at this path."));
        router.errorHandler(500, request -> {
            LOG.error("Could not answer {}", request.request().path(), request.failure());
            Problem.send(request, 500, "The request failed; the broker's log says why.");
        });
        return router;
    }

    /** Matches the path as it was sent. Normalizing it would take a group called {@code ..} for a step up. */
    private static Route api(Router router, String pathPattern, Handler<RoutingContext> methods, String... parameters) {
        return router.routeWithRegex(pathPattern)
                .useNormalizedPath(false)
                .handler(methods)
                .handler(takes(List.of(parameters)));
    }

    private static Handler<RoutingContext> reads() {
        return allows(List.of(HttpMethod.GET, HttpMethod.HEAD));
    }

    private static Handler<RoutingContext> posts() {
        return allows(List.of(HttpMethod.POST));
    }

    private static Handler<RoutingContext> allows(List<HttpMethod> methods) {
        String allowed = methods.stream().map(HttpMethod::name).collect(Collectors.joining(", "));
        return request -> {
            if (methods.contains(request.request().method())) {
                request.next();
            } else {
                request.response().putHeader(HttpHeaders.ALLOW, allowed);
                Problem.send(request, 405, "This path takes only " + allowed + ".");
            }
        };
    }

    /** A misspelt filter must not widen an action to the whole queue. */
    private static Handler<RoutingContext> takes(List<String> parameters) {
        return request -> {
            for (String name : request.queryParams().names()) {
                if (!parameters.contains(name) || request.queryParam(name).size() > 1) {
                    Problem.send(request, 400, "The query parameter '" + name + "' is unknown or repeated.");
                    return;
                }
            }
            request.next();
        };
    }

    private static void text(RoutingContext request, String line) {
        request.response()
                .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain; charset=utf-8")
                .putHeader(HttpHeaders.CACHE_CONTROL, "no-store")
                .end(line + "\n");
    }
}
