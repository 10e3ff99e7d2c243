package io.waybill.config.load;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import com.networknt.schema.ValidationMessage;
import io.waybill.config.ConfigSchema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Set;
import org.yaml.snakeyaml.Yaml;

/** The shipped schema, in a validator that knows nothing of the broker. */
final class Schema {

    private static final ObjectMapper JSON = new ObjectMapper();

    static final JsonNode ROOT = read();

    private static final JsonSchema VALIDATOR =
            JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012).getSchema(ROOT);

    private Schema() {}

    static JsonNode parse(String yaml) {
        return JSON.valueToTree(new Yaml().load(yaml));
    }

    static Set<ValidationMessage> violations(JsonNode document) {
        return VALIDATOR.validate(document);
    }

    private static JsonNode read() {
        try {
            return JSON.readTree(ConfigSchema.json());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
