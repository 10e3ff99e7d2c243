package io.waybill.server.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.waybill.body.TextBodies;
import io.waybill.core.message.Destination;
import io.waybill.core.message.JmsHeader;
import io.waybill.core.text.Units;
import io.waybill.server.cli.api.ApiClient;
import io.waybill.server.cli.api.ApiException;
import io.waybill.server.cli.api.ApiPath;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code waybill send}. */
@Command(name = "send", description = "Send one persistent message, and print its id once it is stored.")
final class SendCommand extends ClientCommand {

    /** The API's limit. */
    private static final int MAX_BODY_BYTES = 100 << 20;

    private static final String IDEMPOTENCY_KEY = "Idempotency-Key";

    @Parameters(index = "0", paramLabel = "DEST", converter = Arguments.Dest.class, description = Arguments.DEST)
    private Destination destination;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "BODY",
            description = "The text, @FILE, or - for standard input (the default).")
    private String source = "-";

    @Option(names = "--group", paramLabel = "G", converter = Arguments.Name.class, description = "Its message group.")
    private @Nullable String group;

    @Option(
            names = "--header",
            paramLabel = "K=V",
            description = "A property, or a header such as JMSCorrelationID. May be repeated.")
    private Map<String, String> headers = new LinkedHashMap<>();

    @Override
    int run(ApiClient api) throws ApiException, IOException {
        byte[] body = body();
        JsonNode sent = api.post(ApiPath.to(destination).then("messages"), requestHeaders(body), body);
        return show(sent, answer -> List.of(answer.path("id").asText()));
    }

    private byte[] body() {
        if (!source.equals("-") && !source.startsWith("@")) {
            return source.getBytes(UTF_8);
        }
        try (InputStream input = source.equals("-") ? System.in : new FileInputStream(source.substring(1))) {
            byte[] body = input.readNBytes(MAX_BODY_BYTES + 1);
            if (body.length > MAX_BODY_BYTES) {
                throw badUsage("The body is larger than " + Units.shortSize(MAX_BODY_BYTES));
            }
            return body;
        } catch (IOException e) {
            throw badUsage("Cannot read the body: " + e.getMessage());
        }
    }

    private Map<String, String> requestHeaders(byte[] body) throws IOException {
        Map<String, String> request = new LinkedHashMap<>();
        Map<String, String> properties = new LinkedHashMap<>(headers);
        if (group != null) {
            properties.put(JmsHeader.GROUP.key(), group);
        }
        String key = properties.remove(IDEMPOTENCY_KEY);
        if (key != null) {
            if (!key.matches("\\p{Graph}+")) {
                throw badUsage(IDEMPOTENCY_KEY + " must be printable ASCII without spaces");
            }
            request.put(IDEMPOTENCY_KEY, key);
        }
        request.put(
                "Content-Type",
                TextBodies.isText(null, body) ? "text/plain; charset=utf-8" : "application/octet-stream");
        request.put("Waybill-Properties", asHeaderValue(properties));
        return request;
    }

    /** JSON in printable ASCII, which is all that an HTTP header can carry. */
    private static String asHeaderValue(Map<String, String> properties) throws IOException {
        return new ObjectMapper()
                .writer()
                .with(JsonWriteFeature.ESCAPE_NON_ASCII)
                .writeValueAsString(properties)
                .replace("\u007f", "\\u007f");
    }
}
