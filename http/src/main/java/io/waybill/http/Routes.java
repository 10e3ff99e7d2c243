package io.waybill.http;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.waybill.http.api.Api;
import io.waybill.http.call.Caller;
import io.waybill.http.call.Problem;
import io.waybill.http.call.ServedBroker;
import io.waybill.http.classic.ClassicRoutes;
import io.waybill.http.flow.FlowEndpoint;
import io.waybill.http.login.SessionCookie;
import io.waybill.http.messaging.FlowCalls;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Who may ask for what: anyone for the probes, and for all else whoever the entrance lets in. */
final class Routes {

    /** Whatever text a message smuggles into a page, the browser runs only the console's own files. */
    private static final String CONTENT_POLICY =
            "default-src 'self'; base-uri 'none'; object-src 'none'; form-action 'self'; frame-ancestors 'none'";

    private final ServedBroker broker;
    private final BooleanSupplier ready;
    private final SessionCookie cookie;

    /** Made at first use, which keeps its classes and JSON's out of the broker's start. */
    private @Nullable Api api;

    private @Nullable ClassicRoutes classic;

    private @Nullable FlowCalls flowCalls;

    private Routes(ServedBroker broker, BooleanSupplier ready, SessionCookie cookie) {
        this.cookie = cookie;
        this.broker = broker;
        this.ready = ready;
    }

    static Router of(Vertx vertx, ServedBroker broker, BooleanSupplier ready, Entrance guard) {
        Routes routes = new Routes(broker, ready, guard.cookie);
        Router router = Router.router(vertx);
        router.route().handler(Routes::secure);
        router.route("/healthz").handler(Routes::onlyReads).handler(request -> text(request, "ok"));
        router.route("/readyz").handler(Routes::onlyReads).handler(routes::readiness);
        // The guard stands before every later route, whatever its path.
        router.route().handler(guard).handler(routes::serve);

        router.errorHandler(
                400,
                request -> Problem.badRequest("The URL or the Host header is malformed.")
                        .send(request.request()));
        router.errorHandler(404, request -> Problem.noSuchPath().send(request.request()));
        router.errorHandler(500, request -> Problem.answer(request.request(), request.failure()));
        return router;
    }

    private static void secure(RoutingContext request) {
        request.response()
                .putHeader(HttpHeaders.CACHE_CONTROL, "no-store")
                .putHeader("Content-Security-Policy", CONTENT_POLICY)
                .putHeader("X-Content-Type-Options", "nosniff")
                .putHeader("X-Frame-Options", "DENY")
                .putHeader("Cross-Origin-Resource-Policy", "same-origin");
        request.next();
    }

    private void readiness(RoutingContext request) {
        requireReady();
        text(request, "ready");
    }

    private void serve(RoutingContext request) {
        String path = request.request().path();
        FlowEndpoint flow = broker.flows().endpointAt(path);
        if (ClassicRoutes.serves(path)) {
            requireReady();
            if (classic == null) {
                classic = new ClassicRoutes(request.vertx().getOrCreateContext(), broker);
            }
            classic.handle(request.request(), Caller.of(request));
        } else if (flow != null) {
            requireReady();
            if (flowCalls == null) {
                flowCalls = new FlowCalls(broker.inbound());
            }
            flowCalls.serve(request, flow);
        } else if (path.startsWith("/api/") || path.equals("/metrics")) {
            requireReady();
            if (api == null) {
                api = new Api(request.vertx().getOrCreateContext(), broker, cookie);
            }
            api.handle(request.request(), Caller.of(request));
        } else {
            ConsoleFile file = ConsoleFile.at(path);
            requireRead(request);
            file.send(request);
        }
    }

    private void requireReady() {
        if (!ready.getAsBoolean()) {
            throw new Problem(503, "The broker is starting or stopping.");
        }
    }

    private static void onlyReads(RoutingContext request) {
        requireRead(request);
        request.next();
    }

    private static void requireRead(RoutingContext request) {
        HttpMethod method = request.request().method();
        if (!method.equals(HttpMethod.GET) && !method.equals(HttpMethod.HEAD)) {
            throw Problem.wrongMethod(request.request(), "GET, HEAD");
        }
    }

    private static void text(RoutingContext request, String line) {
        request.response()
                .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain; charset=utf-8")
                .end(line + "\n");
    }
}
