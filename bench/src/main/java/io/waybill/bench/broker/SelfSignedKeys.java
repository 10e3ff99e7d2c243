package io.waybill.bench.broker;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A key store for 127.0.0.1 in a broker's folder, which lasts for one run. Clients use it as their trust store. */
public record SelfSignedKeys(Path folder) {
    public static final String PASSWORD = "benchmark";

    private static final String OPTIONS = "-genkeypair -keyalg RSA -keysize 2048 -storetype PKCS12 -dname CN=localhost"
            + " -ext san=ip:127.0.0.1,dns:localhost -storepass " + PASSWORD;

    public Path file() {
        return folder.resolve("keys.p12");
    }

    void create() throws IOException, InterruptedException {
        Path keytool = Path.of(System.getProperty("java.home"), "bin", "keytool");
        List<String> words = new ArrayList<>(List.of(keytool.toString(), "-keystore", file().toString()));
        words.addAll(List.of(OPTIONS.split(" ", -1)));
        ExternalCommand.run(words.toArray(String[]::new));
    }
}
