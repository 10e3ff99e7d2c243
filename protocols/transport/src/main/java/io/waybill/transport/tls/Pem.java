package io.waybill.transport.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Reads certificates and private keys in the forms that OpenSSL writes. Netty's reader takes only PKCS#8 keys, and
 * Bouncy Castle's signed jars would add 10 MB and slow each start and command that uses TLS.
 */
final class Pem {

    private static final Pattern BLOCK =
            Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END \\1-----", Pattern.DOTALL);

    private static final int SEQUENCE = 0x30;
    private static final int OCTET_STRING = 0x04;
    private static final int LONG_LENGTH = 0x80;
    private static final byte[] VERSION_0 = {0x02, 0x01, 0x00};

    private record Block(String label, String text) {}

    private Pem() {}

    /** At least one, in the file's order. */
    static List<X509Certificate> certificates(KeyFile file) throws IOException {
        List<X509Certificate> certificates = new ArrayList<>();
        for (Block block : blocks(file, "CERTIFICATE")) {
            try {
                certificates.add((X509Certificate) CertificateFactory.getInstance("X.509")
                        .generateCertificate(new ByteArrayInputStream(decode(file, block))));
            } catch (CertificateException e) {
                throw file.fault("certificate " + (certificates.size() + 1) + " in it is damaged");
            }
        }
        return certificates;
    }

    /** The file's first key, which is read as being of the same kind as the certificate's. */
    static PrivateKey privateKey(KeyFile file, char @Nullable [] password, PublicKey certified) throws IOException {
        Block block = blocks(file, "PRIVATE KEY").get(0);
        if (block.text().contains("Proc-Type:")) {
            throw file.fault("it has OpenSSL's old encryption; convert it with 'openssl pkcs8 -topk8'");
        }
        byte[] der = decode(file, block);
        PKCS8EncodedKeySpec key = switch (block.label()) {
            case "PRIVATE KEY" -> new PKCS8EncodedKeySpec(der);
            case "ENCRYPTED PRIVATE KEY" -> decrypt(file, der, password);
            default -> withAlgorithmOf(certified, der);
        };
        try {
            return KeyFactory.getInstance(certified.getAlgorithm()).generatePrivate(key);
        } catch (GeneralSecurityException e) {
            throw file.fault("it does not match the certificate, whose key is " + certified.getAlgorithm());
        }
    }

    private static List<Block> blocks(KeyFile file, String kind) throws IOException {
        List<Block> blocks = new ArrayList<>();
        Matcher block = BLOCK.matcher(new String(file.read(), ISO_8859_1));
        while (block.find()) {
            if (block.group(1).endsWith(kind)) {
                blocks.add(new Block(block.group(1), block.group(2)));
            }
        }
        if (blocks.isEmpty()) {
            throw file.fault("it holds no PEM block from -----BEGIN " + kind + "----- to its END line");
        }
        return blocks;
    }

    private static byte[] decode(KeyFile file, Block block) throws IOException {
        try {
            return Base64.getMimeDecoder().decode(block.text());
        } catch (IllegalArgumentException e) {
            throw file.fault("its " + block.label() + " block is damaged");
        }
    }

    private static PKCS8EncodedKeySpec decrypt(KeyFile file, byte[] der, char @Nullable [] password)
            throws IOException {
        if (password == null) {
            throw file.fault("it is encrypted, and no password is given");
        }
        try {
            EncryptedPrivateKeyInfo encrypted = new EncryptedPrivateKeyInfo(der);
            AlgorithmParameters parameters = encrypted.getAlgParameters();
            // The JDK tells which hash and cipher a PBES2 key uses only through toString.
            String scheme = encrypted.getAlgName().equals("PBES2") ? parameters.toString() : encrypted.getAlgName();
            Cipher cipher = Cipher.getInstance(scheme);
            cipher.init(
                    Cipher.DECRYPT_MODE,
                    SecretKeyFactory.getInstance(scheme).generateSecret(new PBEKeySpec(password)),
                    parameters);
            return encrypted.getKeySpec(cipher);
        } catch (IOException | NoSuchAlgorithmException e) {
            throw file.fault("Java cannot read its encryption; convert it with 'openssl pkcs8 -topk8 -v2 aes256'");
        } catch (GeneralSecurityException e) {
            throw file.fault("the password is wrong");
        }
    }

    /** PKCS#8 is a bare RSA or EC key behind the name of its algorithm, with which a public key begins too. */
    private static PKCS8EncodedKeySpec withAlgorithmOf(PublicKey certified, byte[] bareKey) {
        byte[] publicKey = certified.getEncoded();
        int start = headerBytes(publicKey, 0);
        int end = start + headerBytes(publicKey, start) + contentBytes(publicKey, start);
        return new PKCS8EncodedKeySpec(
                der(SEQUENCE, VERSION_0, Arrays.copyOfRange(publicKey, start, end), der(OCTET_STRING, bareKey)));
    }

    private static int headerBytes(byte[] der, int at) {
        int first = Byte.toUnsignedInt(der[at + 1]);
        return first < LONG_LENGTH ? 2 : 2 + first - LONG_LENGTH;
    }

    private static int contentBytes(byte[] der, int at) {
        int header = headerBytes(der, at);
        int length = 0;
        for (int i = header == 2 ? 1 : 2; i < header; i++) {
            length = length << Byte.SIZE | Byte.toUnsignedInt(der[at + i]);
        }
        return length;
    }

    private static byte[] der(int tag, byte[]... parts) {
        int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(tag);
        int lengthBytes = Integer.BYTES - Integer.numberOfLeadingZeros(length | 1) / Byte.SIZE;
        if (length >= LONG_LENGTH) {
            out.write(LONG_LENGTH + lengthBytes);
        }
        for (int i = lengthBytes - 1; i >= 0; i--) {
            out.write(length >>> (i * Byte.SIZE));
        }
        Arrays.stream(parts).forEach(out::writeBytes);
        return out.toByteArray();
    }
}
