package io.waybill.http;

import io.netty.util.NetUtil;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import io.vertx.ext.web.RoutingContext;
import io.waybill.http.call.CrossSiteCheck;
import io.waybill.http.call.HttpCaller;
import io.waybill.http.call.Problem;
import io.waybill.security.Identity;
import java.net.InetAddress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Guards the API of a broker without users. The peer keeps other machines out. Origin keeps out a web page that the
 * operator has open, and Host keeps out one whose own name has been pointed at loopback.
 */
record LocalOnlyGuard(String listeningHost) implements Handler<RoutingContext> {

    private static final Identity ANYBODY = Identity.unchecked(null);

    @Override
    public void handle(RoutingContext context) {
        Optional<String> objection = objection(context.request());
        if (objection.isPresent()) {
            throw new Problem(403, objection.get());
        }
        CrossSiteCheck.requireOwn(context.request());
        HttpCaller.admit(context, ANYBODY);
    }

    boolean admits(HttpServerRequest request) {
        return objection(request).isEmpty();
    }

    private Optional<String> objection(HttpServerRequest request) {
        return objection(request.remoteAddress().hostAddress(), request.getHeader(HttpHeaders.HOST));
    }

    Optional<String> objection(String peerAddress, @Nullable String host) {
        if (!isLoopback(peerAddress)) {
            return Optional.of(
                    "This broker has no users, so its API answers only over loopback. Call it on the broker's machine.");
        }
        if (host == null || !isOwnHost(host)) {
            return Optional.of("The Host header must name localhost or a loopback address.");
        }

        return Optional.empty();
    }

    /** Any port will do, since a tunnel has its own. */
    private boolean isOwnHost(String header) {
        HostAndPort authority = HostAndPort.parseAuthority(header, -1);
        if (authority == null) {
            return false;
        }
        String name = authority.host();
        return name.equalsIgnoreCase("localhost") || name.equalsIgnoreCase(listeningHost) || isLoopback(name);
    }

    /** Reads an address and never looks a name up. */
    private static boolean isLoopback(String literal) {
        InetAddress address = NetUtil.createInetAddressFromIpAddressString(literal);
        return address != null && address.isLoopbackAddress();
    }
}
