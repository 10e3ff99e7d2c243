package io.waybill.config;

import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;

/** The JSON Schema of waybill.yaml. It is for editors: the broker's own reader checks more, and does not use it. */
public final class ConfigSchema {

    private ConfigSchema() {}

    public static byte[] json() throws IOException {
        try (InputStream in = Objects.requireNonNull(ConfigSchema.class.getResourceAsStream("waybill.schema.json"))) {
            return in.readAllBytes();
        }
    }
}
