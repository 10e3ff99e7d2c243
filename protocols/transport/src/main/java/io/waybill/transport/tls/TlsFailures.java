package io.waybill.transport.tls;

import io.netty.handler.ssl.NotSslRecordException;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertPathValidatorException.BasicReason;
import java.security.cert.PKIXReason;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;

/** Puts a failed handshake into an operator's words, for either end. */
public final class TlsFailures {

    private static final int MAX_CAUSES = 8;
    private static final int MAX_QUOTED_CHARS = 200;
    private static final String PLAIN_TEXT = "it does not speak TLS";
    private static final String UNTRUSTED = "its certificate is not from a trusted authority";

    private TlsFailures() {}

    /** Whether TLS itself failed, rather than the socket under it. */
    public static boolean isOfTls(Throwable failure) {
        return causes(failure).stream().anyMatch(SSLException.class::isInstance);
    }

    /** One clause, in which "it" is the peer. It never quotes what the peer sent, which may be a password. */
    public static String explain(Throwable failure) {
        List<Throwable> causes = causes(failure);
        for (Throwable cause : causes) {
            if (cause instanceof NotSslRecordException) {
                return PLAIN_TEXT;
            }
            if (cause instanceof CertPathBuilderException) {
                return UNTRUSTED;
            }
            if (cause instanceof CertPathValidatorException invalid) {
                return explain(invalid);
            }
        }
        String message = causes.stream()
                .filter(SSLException.class::isInstance)
                .findFirst()
                .map(Throwable::getMessage)
                .orElse(String.valueOf(failure.getMessage()));
        if (message.contains("plaintext connection")) {
            return PLAIN_TEXT;
        }
        if (message.matches("(?i).*(empty|null) (client )?cert.*")) {
            return "it showed no certificate, and one is needed";
        }
        // OpenSSL sends that alert unencrypted, and the JDK then reports two bytes that it cannot decrypt.
        if (message.matches(".*(alert: (bad_certificate|certificate_\\w+|unknown_ca)|cipher fragment \\(2\\)).*")) {
            return "it does not accept this end's certificate, or the lack of one";
        }
        return "the TLS handshake failed: " + message.substring(0, Math.min(message.length(), MAX_QUOTED_CHARS));
    }

    private static String explain(CertPathValidatorException invalid) {
        if (invalid.getReason() == PKIXReason.NO_TRUST_ANCHOR || invalid.getReason() == BasicReason.INVALID_SIGNATURE) {
            return UNTRUSTED;
        }
        if (invalid.getReason() instanceof BasicReason reason) {
            return switch (reason) {
                case EXPIRED -> "its certificate has expired";
                case NOT_YET_VALID -> "its certificate is not valid yet";
                case REVOKED -> "its certificate has been revoked";
                case UNDETERMINED_REVOCATION_STATUS -> "no current revocation list covers its certificate";
                default -> "its certificate is not valid: " + invalid.getMessage();
            };
        }
        return "its certificate is not valid: " + invalid.getMessage();
    }

    private static List<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .toList();
    }
}
