package io.waybill.config.yaml;

import io.waybill.config.ConfigException;
import io.waybill.config.tree.Mapping;
import io.waybill.security.Secret;
import io.waybill.security.TlsConfig;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The value of {@code tls}. What it leaves out comes from the JVM's {@code javax.net.ssl} properties. */
final class TlsSection {

    static final List<String> KEYS = List.of(
            "certificate",
            "key",
            "key-password",
            "key-store",
            "key-store-password",
            "ca",
            "trust-store",
            "trust-store-password",
            "crl");

    private TlsSection() {}

    static TlsConfig read(Section top) throws ConfigException {
        TlsConfig own = top.read("tls", TlsSection::readAlone).orElse(TlsConfig.NONE);
        return new TlsConfig(
                own.keys() != null ? own.keys() : keysOfTheJvm(),
                own.trust() != null ? own.trust() : trustOfTheJvm(),
                own.revocations());
    }

    /** Without the JVM's properties. */
    static TlsConfig readAlone(SettingValue value) throws ConfigException {
        Section tls = value.section(KEYS);
        return new TlsConfig(
                keys(tls), trust(tls), tls.read("crl", SettingValue::path).orElse(null));
    }

    private static TlsConfig.@Nullable Keys keys(Section tls) throws ConfigException {
        if (chosen(tls, "certificate", "key-store")) {
            Path certificate = tls.require("certificate", SettingValue::path);
            return new TlsConfig.PemKeys(
                    certificate, tls.read("key", SettingValue::path).orElse(certificate), secret(tls, "key-password"));
        }
        if (tls.has("key-store")) {
            return new TlsConfig.KeyStoreFile(
                    tls.require("key-store", SettingValue::path),
                    secret(tls, "key-store-password"),
                    secret(tls, "key-password"));
        }
        tls.forbid("key", "needs the key certificate beside it");
        return null;
    }

    private static TlsConfig.@Nullable Trust trust(Section tls) throws ConfigException {
        if (chosen(tls, "ca", "trust-store")) {
            return new TlsConfig.PemTrust(tls.require("ca", SettingValue::path));
        }
        Optional<Path> store = tls.read("trust-store", SettingValue::path);
        return store.isEmpty() ? null : new TlsConfig.TrustStoreFile(store.get(), secret(tls, "trust-store-password"));
    }

    /** Whether the PEM key counts rather than the store. If two files give one each, the later wins. */
    private static boolean chosen(Section tls, String pem, String store) throws ConfigException {
        if (!tls.has(pem) || !tls.has(store)) {
            return tls.has(pem);
        }
        if (tls.placeOf(pem).file().equals(tls.placeOf(store).file())) {
            throw tls.placeOf(store).error("tls takes either " + pem + " or " + store + ", not both");
        }
        List<String> order = List.copyOf(((Mapping) tls.whole().node()).values().keySet());
        return order.indexOf(pem) > order.indexOf(store);
    }

    private static @Nullable Secret secret(Section tls, String key) throws ConfigException {
        return tls.read(key, SettingValue::secret).map(Secret::new).orElse(null);
    }

    private static TlsConfig.@Nullable Keys keysOfTheJvm() {
        return storeOfTheJvm("keyStore")
                .map(file -> new TlsConfig.KeyStoreFile(file, passwordOfTheJvm("keyStore"), null))
                .orElse(null);
    }

    private static TlsConfig.@Nullable Trust trustOfTheJvm() {
        return storeOfTheJvm("trustStore")
                .map(file -> new TlsConfig.TrustStoreFile(file, passwordOfTheJvm("trustStore")))
                .orElse(null);
    }

    private static Optional<Path> storeOfTheJvm(String store) {
        return Optional.of(System.getProperty("javax.net.ssl." + store, ""))
                .filter(name -> !name.isEmpty() && !name.equals("NONE"))
                .map(name -> Path.of(name).toAbsolutePath());
    }

    private static @Nullable Secret passwordOfTheJvm(String store) {
        String password = System.getProperty("javax.net.ssl." + store + "Password");
        return password == null ? null : new Secret(password);
    }
}
