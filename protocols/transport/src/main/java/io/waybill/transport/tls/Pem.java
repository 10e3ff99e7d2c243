package io.waybill.transport.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.StringReader;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.X509TrustedCertificateBlock;
import org.bouncycastle.openssl.jcajce.JcePEMDecryptorProviderBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;
import org.bouncycastle.pkcs.jcajce.JcePKCSPBEInputDecryptorProviderBuilder;
import org.bouncycastle.util.io.pem.PemObject;
import org.jspecify.annotations.Nullable;

/** Reads certificates and private keys as OpenSSL writes them. Only this class loads Bouncy Castle, which is slow to load. */
final class Pem {

    private Pem() {}

    /** At least one, in the file's order. */
    static List<X509Certificate> certificates(KeyFile file) throws IOException {
        List<X509Certificate> certificates = new ArrayList<>();
        for (Object block : blocks(file, "CERTIFICATE")) {
            try {
                certificates.add(new JcaX509CertificateConverter()
                        .getCertificate(
                                block instanceof X509TrustedCertificateBlock trusted
                                        ? trusted.getCertificateHolder()
                                        : (X509CertificateHolder) block));
            } catch (CertificateException | ClassCastException e) {
                throw file.fault("certificate " + (certificates.size() + 1) + " in it is damaged");
            }
        }
        return certificates;
    }

    /** The file's first key, which is read as being of the same kind as the certificate's. */
    static PrivateKey privateKey(KeyFile file, char @Nullable [] password, PublicKey certified) throws IOException {
        Object block = blocks(file, "PRIVATE KEY").get(0);
        PrivateKeyInfo key = block instanceof PrivateKeyInfo plain
                ? plain
                : block instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : decrypt(file, block, password);
        if (block instanceof PEMKeyPair) {
            // A bare EC key need not name its curve.
            key = new PrivateKeyInfo(
                    SubjectPublicKeyInfo.getInstance(certified.getEncoded()).getAlgorithm(), key.parsePrivateKey());
        }
        try {
            return KeyFactory.getInstance(certified.getAlgorithm())
                    .generatePrivate(new PKCS8EncodedKeySpec(key.getEncoded()));
        } catch (GeneralSecurityException e) {
            throw file.fault("it does not match the certificate, whose key is " + certified.getAlgorithm());
        }
    }

    private static PrivateKeyInfo decrypt(KeyFile file, Object block, char @Nullable [] password) throws IOException {
        if (password == null) {
            throw file.fault("it is encrypted, and no password is given");
        }
        Provider ciphers = new BouncyCastleProvider();
        try {
            return block instanceof PEMEncryptedKeyPair pair
                    ? pair.decryptKeyPair(new JcePEMDecryptorProviderBuilder()
                                    .setProvider(ciphers)
                                    .build(password))
                            .getPrivateKeyInfo()
                    : ((PKCS8EncryptedPrivateKeyInfo) block)
                            .decryptPrivateKeyInfo(new JcePKCSPBEInputDecryptorProviderBuilder()
                                    .setProvider(ciphers)
                                    .build(password));
        } catch (IOException | PKCSException e) {
            throw file.fault(
                    e.getCause() instanceof OperatorCreationException
                            ? "its encryption is not known; convert it with 'openssl pkcs8 -topk8 -v2 aes256'"
                            : "the password is wrong");
        }
    }

    /** Other blocks are passed over unparsed, since one file may hold a key, certificates and parameters. */
    private static List<Object> blocks(KeyFile file, String kind) throws IOException {
        // The parser wants each marker alone on its line, with no indentation or byte order mark before it.
        String text = new String(file.read(), ISO_8859_1).replaceAll("-----(BEGIN|END) [A-Z0-9 ]+-----", "\n$0\n");
        List<Object> blocks = new ArrayList<>();
        try (PEMParser parser = new PEMParser(new StringReader(text)) {
            @Override
            public @Nullable PemObject readPemObject() throws IOException {
                PemObject block = super.readPemObject();
                while (block != null && !block.getType().endsWith(kind)) {
                    block = super.readPemObject();
                }
                return block;
            }
        }) {
            for (Object block = parser.readObject(); block != null; block = parser.readObject()) {
                blocks.add(block);
            }
        } catch (IOException | RuntimeException e) {
            // The parser's own words may quote the key.
            throw file.fault(
                    "its " + kind + " block " + (blocks.size() + 1) + " is damaged, or of a kind that is not known");
        }
        if (blocks.isEmpty()) {
            throw file.fault("it holds no PEM block from -----BEGIN " + kind + "----- to its END line");
        }
        return blocks;
    }
}
