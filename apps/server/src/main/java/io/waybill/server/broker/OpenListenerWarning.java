package io.waybill.server.broker;

import io.netty.util.NetUtil;
import io.waybill.security.settings.SecuritySettings;
import java.net.InetAddress;
import java.net.URI;
import java.util.List;
import java.util.Optional;

/** Tells the operator of listeners that any machine can use. */
final class OpenListenerWarning {

    private OpenListenerWarning() {}

    /** {@code listeners} are bound addresses. HTTP is not among them, since it guards itself. */
    static Optional<String> warning(List<URI> listeners, SecuritySettings security) {
        List<String> exposed = listeners.stream()
                .filter(listener -> !isLoopback(listener))
                .map(URI::toString)
                .toList();
        if (exposed.isEmpty() || !security.isOpenToAll()) {
            return Optional.empty();
        }
        return Optional.of("SECURITY: ANYONE who can reach " + String.join(" or ", exposed)
                + " can send, read and delete every message, because "
                + (security.isOn()
                        ? "anonymous clients are let in and no rights are set. Add security.rights"
                        : "this broker has no users and so no authentication. Add security.users")
                + ", or listen only on 127.0.0.1");
    }

    private static boolean isLoopback(URI listener) {
        InetAddress address = NetUtil.createInetAddressFromIpAddressString(listener.getHost());
        return address != null && address.isLoopbackAddress();
    }
}
