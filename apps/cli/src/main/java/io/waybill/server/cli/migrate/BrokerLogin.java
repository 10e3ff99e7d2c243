package io.waybill.server.cli.migrate;

import java.net.URI;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * A broker's OpenWire address, and who to be there.
 *
 * @param tls null for the JVM's defaults
 */
public record BrokerLogin(
        URI address,
        @Nullable String user,
        @Nullable String password,
        @Nullable SSLContext tls) {

    @Override
    public String toString() {
        return address.getScheme() + "://" + address.getHost() + ":" + address.getPort();
    }
}
