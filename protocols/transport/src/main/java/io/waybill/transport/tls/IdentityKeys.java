package io.waybill.transport.tls;

import io.waybill.security.Secret;
import io.waybill.security.TlsConfig;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.UnrecoverableKeyException;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.net.ssl.KeyManagerFactory;

/**
 * The keys with which this end proves who it is. They are checked as they are read, since the JDK would report a wrong
 * one only to each client, as a failed handshake.
 *
 * @param certificates each key's own
 */
record IdentityKeys(KeyManagerFactory managers, List<X509Certificate> certificates) {

    private static final char[] NO_PASSWORD = {};
    private static final Map<String, String> SIGNATURES = Map.of("EC", "SHA256withECDSA", "DSA", "SHA256withDSA");

    static IdentityKeys read(TlsConfig.Keys keys) throws IOException, GeneralSecurityException {
        return keys instanceof TlsConfig.PemKeys pem ? fromPem(pem) : fromStore((TlsConfig.KeyStoreFile) keys);
    }

    private static IdentityKeys fromPem(TlsConfig.PemKeys pem) throws IOException, GeneralSecurityException {
        List<X509Certificate> chain = Pem.certificates(new KeyFile("certificate", pem.certificate()));
        PublicKey certified = chain.get(0).getPublicKey();
        KeyFile keyFile = new KeyFile("key", pem.key());
        PrivateKey key = Pem.privateKey(keyFile, KeyStores.characters(pem.keyPassword()), certified);
        if (!match(key, certified)) {
            throw keyFile.fault("it does not match the first certificate in " + pem.certificate());
        }
        KeyStore store = KeyStores.empty();
        store.setKeyEntry("key", key, NO_PASSWORD, chain.toArray(X509Certificate[]::new));
        return new IdentityKeys(managersOf(store, NO_PASSWORD), List.of(chain.get(0)));
    }

    private static IdentityKeys fromStore(TlsConfig.KeyStoreFile settings)
            throws IOException, GeneralSecurityException {
        KeyFile file = new KeyFile("key store", settings.file());
        KeyStore store = KeyStores.open(file, settings.password());
        Secret secret = settings.keyPassword() != null ? settings.keyPassword() : settings.password();
        char[] password = Objects.requireNonNullElse(KeyStores.characters(secret), NO_PASSWORD);
        List<X509Certificate> certificates = new ArrayList<>();
        for (String alias : Collections.list(store.aliases())) {
            if (!store.entryInstanceOf(alias, KeyStore.PrivateKeyEntry.class)) {
                continue;
            }
            PrivateKey key;
            try {
                key = (PrivateKey) store.getKey(alias, password);
            } catch (UnrecoverableKeyException e) {
                throw file.fault(
                        secret == null ? "it needs a password" : "the password of the key '" + alias + "' is wrong");
            }
            if (!(store.getCertificate(alias) instanceof X509Certificate own) || !match(key, own.getPublicKey())) {
                throw file.fault("the key '" + alias + "' does not match its certificate");
            }
            certificates.add(own);
        }
        if (certificates.isEmpty()) {
            throw file.fault("it holds no private key; is it the trust store?");
        }
        return new IdentityKeys(managersOf(store, password), certificates);
    }

    private static KeyManagerFactory managersOf(KeyStore store, char[] password) throws GeneralSecurityException {
        KeyManagerFactory managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        managers.init(store, password);
        return managers;
    }

    private static boolean match(PrivateKey key, PublicKey certified) throws GeneralSecurityException {
        if (key instanceof RSAKey own) {
            return certified instanceof RSAKey other && own.getModulus().equals(other.getModulus());
        }
        Signature signature = Signature.getInstance(SIGNATURES.getOrDefault(key.getAlgorithm(), key.getAlgorithm()));
        try {
            // Java 17 cannot verify an Edwards key's signature of nothing.
            signature.initSign(key);
            signature.update(certified.getEncoded());
            byte[] signed = signature.sign();
            signature.initVerify(certified);
            signature.update(certified.getEncoded());
            return signature.verify(signed);
        } catch (InvalidKeyException | SignatureException ofAnotherKind) {
            return false;
        }
    }
}
