package io.waybill.http;

import io.vertx.core.http.ClientAuth;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.TrustOptions;
import java.util.Set;
import java.util.function.Consumer;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * How the HTTP listener speaks TLS.
 *
 * @param clients who may vouch for a client; null if clients are not asked for certificates
 * @param onFailure is told of each connection that fails before its first request
 */
public record HttpsOptions(
        KeyManagerFactory keys,
        @Nullable TrustManagerFactory clients,
        SSLParameters parameters,
        Consumer<Throwable> onFailure) {

    void applyTo(HttpServerOptions options) {
        options.setSsl(true)
                .setUseAlpn(false)
                .setKeyCertOptions(KeyCertOptions.wrap(keys))
                .setEnabledSecureTransportProtocols(Set.of(parameters.getProtocols()));
        for (String suite : parameters.getCipherSuites()) {
            options.addEnabledCipherSuite(suite);
        }
        if (clients != null) {
            options.setTrustOptions(TrustOptions.wrap(clients))
                    .setClientAuth(parameters.getNeedClientAuth() ? ClientAuth.REQUIRED : ClientAuth.REQUEST);
        }
    }
}
