package io.waybill.http;

import io.netty.util.NetUtil;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import io.vertx.ext.web.RoutingContext;
import io.waybill.http.call.Problem;
import java.net.InetAddress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Guards the API, which has no users to check. The peer keeps other machines out. Origin keeps out a web page that the
 * operator has open, and Host keeps out one whose own name has been pointed at loopback.
 */
final class LocalOnly implements Handler<RoutingContext> {

    private final String listeningHost;

    LocalOnly(String listeningHost) {
        this.listeningHost = listeningHost;
    }

    @Override
    public void handle(RoutingContext context) {
        HttpServerRequest request = context.request();
        objection(
                        request.remoteAddress().hostAddress(),
                        request.getHeader(HttpHeaders.HOST),
                        request.getHeader(HttpHeaders.ORIGIN))
                .ifPresentOrElse(detail -> new Problem(403, detail).send(request), context::next);
    }

    Optional<String> objection(String peerAddress, @Nullable String host, @Nullable String origin) {
        if (!isLoopback(peerAddress)) {
            return Optional.of(
                    "The API has no authentication, so it answers only over loopback. Call it on the broker's machine.");
        }
        if (host == null || !isOwnHost(host)) {
            return Optional.of("The Host header must name localhost or a loopback address.");
        }
        if (origin != null && !origin.equalsIgnoreCase("http://" + host)) {
            return Optional.of("Requests from web pages of another origin are refused.");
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
