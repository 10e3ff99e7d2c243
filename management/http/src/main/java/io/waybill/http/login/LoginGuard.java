package io.waybill.http.login;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import io.waybill.http.call.ApiCall;
import io.waybill.http.call.CrossSiteCheck;
import io.waybill.http.call.HttpCaller;
import io.waybill.http.call.Problem;
import io.waybill.security.Credentials;
import io.waybill.security.Identity;
import io.waybill.security.LoginFailure;
import io.waybill.security.Security;
import java.util.Base64;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Lets a request pass only as some user's: by its password, the console's cookie, or its TLS certificate. */
public final class LoginGuard implements Handler<RoutingContext> {

    private static final String BASIC = "Basic ";
    private static final String NEEDS_LOGIN = "This broker needs a user name and a password.";

    /** The console sends it, because a challenge would make the browser put a dialog of its own over the form. */
    private static final String WANTS_NO_CHALLENGE = "X-Requested-With";

    private final Security security;
    private final SessionCookie cookie;
    private final LoginDeadlines deadlines;
    private final Predicate<HttpServerRequest> isLocal;

    /** {@code isLocal} says who may call anonymously. From elsewhere, that could be any web page with a forged name. */
    public LoginGuard(
            Security security, SessionCookie cookie, LoginDeadlines deadlines, Predicate<HttpServerRequest> isLocal) {
        this.security = security;
        this.cookie = cookie;
        this.deadlines = deadlines;
        this.isLocal = isLocal;
    }

    @Override
    public void handle(RoutingContext context) {
        HttpServerRequest request = context.request();
        CrossSiteCheck.requireOwn(request);
        String authorization = request.getHeader(HttpHeaders.AUTHORIZATION);
        Identity known = authorization == null ? cookie.identityOf(request) : null;
        if (known == null) {
            logIn(context, authorization);
        } else {
            resume(context, known);
        }
    }

    /** A session ends with any change to its user. */
    private void resume(RoutingContext context, Identity known) {
        HttpServerRequest request = context.request();
        request.pause();
        Future.fromCompletionStage(security.isCurrent(known), context.vertx().getOrCreateContext())
                .onComplete(current -> {
                    if (request.response().closed()) {
                        return;
                    }
                    request.resume();
                    if (current.succeeded() && current.result()) {
                        admit(context, known);
                    } else {
                        cookie.forget(request);
                        unauthorized(request, "The session has ended, because its user has been changed or deleted.")
                                .send(request);
                    }
                });
    }

    private void logIn(RoutingContext context, @Nullable String authorization) {
        HttpServerRequest request = context.request();
        Credentials credentials = credentials(request, authorization);
        if (credentials.isEmpty() && !isLocal.test(request)) {
            throw unauthorized(request, NEEDS_LOGIN);
        }
        // The body stays on the socket until it is known whose it is.
        request.pause();
        Future.fromCompletionStage(security.logIn(credentials), context.vertx().getOrCreateContext())
                .onComplete(login -> {
                    if (request.response().closed()) {
                        return;
                    }
                    request.resume();
                    if (login.succeeded()) {
                        admit(context, login.result());
                    } else {
                        refusal(request, credentials, LoginFailure.in(login.cause()))
                                .send(request);
                    }
                });
    }

    private void admit(RoutingContext context, Identity caller) {
        deadlines.cancel(context.request().connection());
        HttpCaller.admit(context, caller);
    }

    private static Credentials credentials(HttpServerRequest request, @Nullable String authorization) {
        String[] pair = authorization == null ? null : basic(request, authorization);
        return new Credentials(
                pair == null ? null : pair[0],
                pair == null ? null : pair[1],
                Credentials.certificatesOf(request.isSSL() ? request.sslSession() : null),
                request.remoteAddress().hostAddress());
    }

    private static String[] basic(HttpServerRequest request, String header) {
        Problem malformed = new Problem(401, "The Authorization header must be Basic, with user:password in Base64.");
        if (!header.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
            throw challenging(request, malformed);
        }
        byte[] bytes;
        try {
            bytes = Base64.getDecoder().decode(header.substring(BASIC.length()).strip());
        } catch (IllegalArgumentException e) {
            throw challenging(request, malformed);
        }
        String[] pair = ApiCall.utf8(new String(bytes, ISO_8859_1)).split(":", 2);
        if (pair.length != 2) {
            throw challenging(request, malformed);
        }
        return pair;
    }

    private static Problem refusal(HttpServerRequest request, Credentials credentials, LoginFailure failure) {
        if (failure.isTemporary()) {
            return new Problem(429, failure.reason());
        }
        return unauthorized(request, credentials.isEmpty() ? NEEDS_LOGIN : failure.reason());
    }

    private static Problem unauthorized(HttpServerRequest request, String detail) {
        return challenging(request, new Problem(401, detail));
    }

    private static Problem challenging(HttpServerRequest request, Problem problem) {
        String scheme = request.headers().contains(WANTS_NO_CHALLENGE) ? "Session" : "Basic";
        request.response().putHeader("WWW-Authenticate", scheme + " realm=\"Waybill\", charset=\"UTF-8\"");
        return problem;
    }
}
