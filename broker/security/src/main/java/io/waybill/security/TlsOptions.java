package io.waybill.security;

import java.util.List;

/**
 * What one TLS listener asks of its clients.
 *
 * @param protocols such as {@code TLSv1.3}; empty for the JVM's defaults
 * @param cipherSuites by their standard names; empty for the JVM's defaults
 */
public record TlsOptions(ClientAuth clientAuth, List<String> protocols, List<String> cipherSuites) {

    /** Whether a client is asked for a certificate. One that is shown must always be valid. */
    public enum ClientAuth {
        NONE,
        WANTED,
        NEEDED
    }

    public TlsOptions {
        protocols = List.copyOf(protocols);
        cipherSuites = List.copyOf(cipherSuites);
    }
}
