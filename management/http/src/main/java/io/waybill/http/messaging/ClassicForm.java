package io.waybill.http.messaging;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.body.TextBodies;
import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.Payload;
import io.waybill.http.call.ApiCall;
import io.waybill.http.call.Problem;
import io.waybill.http.call.RequestParameters;
import io.waybill.http.call.UrlEncoding;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The parameters of a request to {@code /api/message}, from its query and its form, with ActiveMQ's defaults. */
final class ClassicForm {

    private static final int DEFAULT_PRIORITY = 5;

    /** Every other parameter becomes a property. ActiveMQ too lets a send overwrite JMSExpiration. */
    private static final Set<String> NOT_PROPERTIES = Set.of("destination", "type", "body", "JMSExpiration");

    /** curl calls whatever it posts a form. Without one of these fields, it is taken for the body itself. */
    private static final Pattern REAL_FORM = Pattern.compile("(?:^|&)(?:body=|action=unsubscribe)");

    final RequestParameters values;
    private final Map<String, String> fields;
    private final String pathName;
    private final byte[] content;

    /**
     * Reads the form, if the content is one.
     *
     * @param pathName what follows {@code /api/message/}
     */
    ClassicForm(String pathName, Map<String, String> query, @Nullable String contentType, byte[] content) {
        this.pathName = pathName;
        this.content = content;
        fields = new LinkedHashMap<>(query);
        if (contentType != null && contentType.toLowerCase(Locale.ROOT).contains("x-www-form-urlencoded")) {
            String text = new String(content, ISO_8859_1);
            if (REAL_FORM.matcher(text).find()) {
                UrlEncoding.parse(ApiCall.utf8(text)).forEach(fields::putIfAbsent);
            }
        }
        values = new RequestParameters(fields);
    }

    boolean isTrue(String name) {
        return Boolean.parseBoolean(fields.get(name));
    }

    /** A topic, unless the request says otherwise. */
    Destination destination() {
        String given = fields.getOrDefault("destination", "");
        String name = given.isEmpty() ? pathName.replace('/', '.') : given;
        if (name.isEmpty()) {
            throw Problem.badRequest("Name a destination: /api/message/NAME?type=queue, or ?destination=queue://NAME.");
        }
        String[] parts = name.split("://", 2);
        String type = parts.length == 2 ? parts[0] : fields.getOrDefault("type", "topic");
        return switch (type.toLowerCase(Locale.ROOT)) {
            case "topic" -> Destination.topic(parts[parts.length - 1]);
            case "queue", "channel" -> Destination.queue(parts[parts.length - 1]);
            default -> throw Problem.badRequest("A destination is a queue or a topic, not a '" + type + "'.");
        };
    }

    Message message(MessageId id) {
        Map<String, Object> properties = new LinkedHashMap<>();
        fields.forEach((name, value) -> {
            if (!NOT_PROPERTIES.contains(name) && !HttpMessageReader.JMS_HEADERS.contains(name)) {
                properties.put(HttpMessageReader.propertyName(name), value);
            }
        });
        return HttpMessageReader.message(id, destination(), values, DEFAULT_PRIORITY, properties, body());
    }

    /** Text, as in ActiveMQ. But what is not UTF-8 is kept as bytes, rather than spoilt. */
    private Body body() {
        String field = fields.get("body");
        if (field != null) {
            return Payload.textBody(field.getBytes(UTF_8));
        }
        return TextBodies.isUtf8(content) ? Payload.textBody(content) : new Body(Body.Kind.BYTES, false, content);
    }
}
