package io.waybill.http.messaging;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.waybill.core.message.Body;
import io.waybill.core.message.Message;
import io.waybill.core.message.PropertyMap;
import io.waybill.http.call.Problem;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** A message as {@code /api/message} gives it: the body as it is, and each property as a header. */
final class ClassicResponse {

    private static final int MAX_HEADER_CHARS = 32 << 10;
    private static final Pattern HEADER_NAME = Pattern.compile("[\\w.$-]+");

    /** A sender chooses the properties, and must not thereby steer the receiver's browser, proxy or HTTP library. */
    private static final Pattern MEANS_SOMETHING_TO_HTTP =
            Pattern.compile("""
            (accept|access-control|alt|cache|clear-site|content|cross-origin|keep|permissions|proxy|referrer|report
                |reporting|retry|sec|set|strict|transfer|www|x-accel|x-content|x-frame|x-xss)-.*
            | age|allow|connection|date|etag|expires|link|location|nel|pragma|refresh|server|te|trailer|upgrade|vary|via
            | x-sendfile | id | destination | jmsxuserid
            """, Pattern.COMMENTS | Pattern.CASE_INSENSITIVE);

    private final Map<String, String> headers = new LinkedHashMap<>();
    private final Buffer content;
    private final String contentType;
    private int headerChars;

    /** Make it on a worker. */
    ClassicResponse(MessageView stored, ClassicForm form) {
        MessageView view = stored.canonical();
        Message message = view.message();
        BodyPreview body = LeaseResponse.wholeBody(view);
        ByteBuffer bytes = body.payload().bytes();
        content = Buffer.buffer(bytes.remaining()).setBytes(0, bytes);
        contentType = contentType(form, body.text(), message.body().kind());
        add("destination", view.destination());
        add("id", message.id());
        if (message.userId() != null) {
            add("JMSXUserID", message.userId());
        }
        PropertyMap.decode(message.properties()).forEach((name, value) -> {
            if (value != null
                    && HEADER_NAME.matcher(name).matches()
                    && !MEANS_SOMETHING_TO_HTTP.matcher(name).matches()) {
                add(name, String.valueOf(MessageView.json(value)));
            }
        });
    }

    Future<Void> writeTo(HttpServerResponse response) {
        headers.forEach(response::putHeader);
        // XML can be a page, and this one would have the console's origin.
        return response.putHeader("Content-Security-Policy", "sandbox; default-src 'none'")
                .putHeader(HttpHeaders.CONTENT_TYPE, contentType)
                .end(content);
    }

    private String contentType(ClassicForm form, boolean text, Body.Kind kind) {
        if (!text) {
            return "application/octet-stream";
        }
        if (form.isTrue("json") || kind == Body.Kind.MAP || kind == Body.Kind.STREAM) {
            return "application/json";
        }
        boolean xml = form.isTrue("xml") || (content.length() > 0 && content.getByte(0) == '<');
        return xml ? "application/xml; charset=utf-8" : "text/plain; charset=utf-8";
    }

    private void add(String name, Object value) {
        String line = value.toString().replaceAll("\\p{Cntrl}", " ").strip();
        String octets = new String(line.getBytes(UTF_8), ISO_8859_1);
        headerChars += name.length() + octets.length();
        if (headerChars > MAX_HEADER_CHARS) {
            throw new Problem(
                    409,
                    "The next message has more than " + (MAX_HEADER_CHARS >> 10)
                            + " KB of properties, which do not fit in HTTP headers. Receive it through /api/v1, JMS or STOMP.");
        }
        headers.put(name, octets);
    }
}
