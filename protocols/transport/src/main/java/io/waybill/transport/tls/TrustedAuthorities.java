package io.waybill.transport.tls;

import io.waybill.security.TlsConfig;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CRL;
import java.security.cert.CRLException;
import java.security.cert.CertStore;
import java.security.cert.CertificateFactory;
import java.security.cert.CollectionCertStoreParameters;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509CertSelector;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import javax.net.ssl.CertPathTrustManagerParameters;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** Reads who may vouch for a peer's certificate, and which certificates they have taken back. */
final class TrustedAuthorities {

    private TrustedAuthorities() {}

    static TrustManagerFactory read(TlsConfig config) throws IOException, GeneralSecurityException {
        TrustManagerFactory trust = read(config.trust());
        return config.revocations() == null ? trust : withRevocations(trust, config.revocations());
    }

    private static TrustManagerFactory read(TlsConfig.@Nullable Trust trust)
            throws IOException, GeneralSecurityException {
        TrustManagerFactory managers = TrustManagerFactory.getInstance("PKIX");
        if (trust instanceof TlsConfig.PemTrust pem) {
            KeyStore store = KeyStores.empty();
            for (X509Certificate certificate : Pem.certificates(new KeyFile("CA file", pem.file()))) {
                store.setCertificateEntry("authority " + store.size(), certificate);
            }
            managers.init(store);
        } else if (trust instanceof TlsConfig.TrustStoreFile stored) {
            KeyFile file = new KeyFile("trust store", stored.file());
            managers.init(KeyStores.open(file, stored.password()));
            if (certificatesOf(managers).isEmpty()) {
                throw file.fault(
                        stored.password() == null
                                ? "it shows no certificate without a password"
                                : "it holds no trusted certificate");
            }
        } else {
            managers.init((KeyStore) null);
        }
        return managers;
    }

    private static TrustManagerFactory withRevocations(TrustManagerFactory trust, Path lists)
            throws IOException, GeneralSecurityException {
        PKIXBuilderParameters checks = new PKIXBuilderParameters(
                certificatesOf(trust).stream()
                        .map(authority -> new TrustAnchor(authority, null))
                        .collect(Collectors.toSet()),
                new X509CertSelector());
        checks.setRevocationEnabled(true);
        checks.addCertStore(CertStore.getInstance("Collection", new CollectionCertStoreParameters(revocations(lists))));
        TrustManagerFactory managers = TrustManagerFactory.getInstance("PKIX");
        managers.init(new CertPathTrustManagerParameters(checks));
        return managers;
    }

    private static Collection<? extends CRL> revocations(Path path) throws IOException, GeneralSecurityException {
        KeyFile file = new KeyFile("revocation list", path);
        Collection<? extends CRL> lists;
        try {
            lists = CertificateFactory.getInstance("X.509").generateCRLs(new ByteArrayInputStream(file.read()));
        } catch (CRLException e) {
            lists = List.of();
        }
        if (lists.isEmpty()) {
            throw file.fault("it is not a CRL in PEM or DER");
        }
        return lists;
    }

    private static List<X509Certificate> certificatesOf(TrustManagerFactory managers) {
        return Arrays.asList(((X509TrustManager) managers.getTrustManagers()[0]).getAcceptedIssuers());
    }
}
