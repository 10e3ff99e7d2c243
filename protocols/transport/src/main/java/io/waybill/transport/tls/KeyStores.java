package io.waybill.transport.tls;

import io.waybill.security.Secret;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.UnrecoverableKeyException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Opens key stores. A file's first bytes tell its type, so a type that is named wrongly does no harm. */
final class KeyStores {

    private static final byte[] JKS_MAGIC = {(byte) 0xfe, (byte) 0xed, (byte) 0xfe, (byte) 0xed};
    private static final byte[] JCEKS_MAGIC = {(byte) 0xce, (byte) 0xce, (byte) 0xce, (byte) 0xce};

    private KeyStores() {}

    static KeyStore open(KeyFile file, @Nullable Secret password) throws IOException {
        byte[] content = file.read();
        byte[] magic = Arrays.copyOf(content, JKS_MAGIC.length);
        String type = Arrays.equals(magic, JKS_MAGIC) ? "JKS" : Arrays.equals(magic, JCEKS_MAGIC) ? "JCEKS" : "PKCS12";
        try {
            KeyStore store = KeyStore.getInstance(type);
            store.load(new ByteArrayInputStream(content), characters(password));
            return store;
        } catch (IOException | GeneralSecurityException e) {
            boolean wrongPassword = e.getCause() instanceof UnrecoverableKeyException;
            throw file.fault(wrongPassword ? "the password is wrong" : "it is not a JKS or PKCS12 file, or is damaged");
        }
    }

    /** One that lives only in memory. JKS, because PKCS12 would spend time on encrypting each key. */
    static KeyStore empty() throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        return store;
    }

    static char @Nullable [] characters(@Nullable Secret password) {
        return password == null ? null : password.revealed().toCharArray();
    }
}
