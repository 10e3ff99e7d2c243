package io.waybill.server.cli.client;

import io.waybill.security.TlsConfig;
import io.waybill.transport.tls.TlsContexts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How a command reaches a broker over HTTPS. */
public final class TlsClientOptions {

    private static final int ORDER = 120;

    @Option(
            names = "--ca",
            paramLabel = "FILE",
            order = ORDER,
            description = "For https: the PEM certificates to trust. Default: WAYBILL_CA, or the JVM's.")
    private @Nullable Path authorities;

    @Option(
            names = "--cert",
            paramLabel = "FILE",
            order = ORDER + 1,
            description = "For https: your PEM certificate. Default: WAYBILL_CERT.")
    private @Nullable Path certificate;

    @Option(
            names = "--key",
            paramLabel = "FILE",
            order = ORDER + 2,
            description = "Its PEM key. Default: WAYBILL_KEY, or the certificate's file.")
    private @Nullable Path key;

    /** Empty if nothing is given, which leaves the JVM's defaults and its javax.net.ssl properties in force. */
    public Optional<SSLContext> context() throws IOException {
        Optional<Path> trusted = given(authorities, "WAYBILL_CA");
        Optional<Path> own = given(certificate, "WAYBILL_CERT");
        Optional<Path> ownKey = given(key, "WAYBILL_KEY");
        if (own.isEmpty() && ownKey.isPresent()) {
            throw new IOException("a key needs its certificate; set --cert or WAYBILL_CERT");
        }
        if (own.isEmpty() && trusted.isEmpty()) {
            return Optional.empty();
        }
        TlsConfig files = new TlsConfig(
                own.map(file -> new TlsConfig.PemKeys(file, ownKey.orElse(file), null))
                        .orElse(null),
                trusted.map(TlsConfig.PemTrust::new).orElse(null),
                null);
        return Optional.of(new TlsContexts(files).client().context());
    }

    private static Optional<Path> given(@Nullable Path flag, String variable) {
        return Optional.ofNullable(flag)
                .or(() -> Optional.ofNullable(System.getenv(variable))
                        .filter(value -> !value.isBlank())
                        .map(Path::of));
    }
}
