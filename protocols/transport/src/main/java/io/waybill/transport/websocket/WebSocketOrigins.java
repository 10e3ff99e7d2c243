package io.waybill.transport.websocket;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Collection;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which web pages may connect. A browser lets any page open a WebSocket to any address that it can reach, loopback
 * included, and only the Origin header tells where the page came from.
 */
final class WebSocketOrigins {

    private final Set<String> listed;

    /** Beyond the broker's own: as in {@code https://shop.example}, or {@code *} for all. */
    WebSocketOrigins(Collection<String> listed) {
        this.listed =
                listed.stream().map(origin -> origin.toLowerCase(Locale.ROOT)).collect(Collectors.toSet());
    }

    /** Names are neither looked up nor compared with the Host header, because a page's owner controls both. */
    boolean allows(@Nullable String header, InetAddress brokerAddress) {
        if (header == null) {
            return true;
        }
        String origin = header.toLowerCase(Locale.ROOT);
        if (listed.contains(origin) || listed.contains("*")) {
            return true;
        }
        String host = host(origin);
        InetAddress address = NetUtil.createInetAddressFromIpAddressString(host);
        return address == null
                ? host.equals("localhost")
                : address.isLoopbackAddress() || address.equals(brokerAddress);
    }

    /** Empty if it has none, as with the {@code null} that a sandboxed page sends. */
    private static String host(String origin) {
        try {
            String host = new URI(origin).getHost();
            return host == null ? "" : host;
        } catch (URISyntaxException e) {
            return "";
        }
    }
}
