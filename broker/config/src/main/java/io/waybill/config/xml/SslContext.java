package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.tree.Mapping;
import java.util.List;

/** Turns {@code <sslContext>} into the key {@code tls}. */
final class SslContext {

    private SslContext() {}

    static void translate(Element broker, Mapping yaml) throws ConfigException {
        for (Element wrapper : broker.children("sslContext")) {
            wrapper.applied("tls");
            for (Element context : wrapper.children("sslContext")) {
                context.applied("tls");
                translateFiles(context, yaml.mapping("tls", context.place()));
            }
        }
    }

    private static void translateFiles(Element context, Mapping tls) throws ConfigException {
        tls.put("key-store", context.file("keyStore"));
        context.secret("keyStorePassword").ifPresent(password -> tls.put("key-store-password", password));
        context.secret("keyStoreKeyPassword").ifPresent(password -> tls.put("key-password", password));
        tls.put("trust-store", context.file("trustStore"));
        context.secret("trustStorePassword").ifPresent(password -> tls.put("trust-store-password", password));
        tls.put("crl", context.file("crlPath"));
        for (String type : List.of("keyStoreType", "trustStoreType")) {
            context.notNeeded(type, "JKS and PKCS12 are told apart by the file itself");
        }
        for (String algorithm : List.of("keyStoreAlgorithm", "trustStoreAlgorithm", "secureRandomAlgorithm")) {
            context.notNeeded(algorithm, "the JVM's own is used");
        }
        context.notNeeded("id", "it only names a Spring bean");
    }
}
