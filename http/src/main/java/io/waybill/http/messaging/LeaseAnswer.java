package io.waybill.http.messaging;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.Json;
import io.waybill.http.call.Call;
import io.waybill.http.call.Fields;

/** A lease as JSON, written as the socket takes it. Made whole, it would take many times the message's own size. */
final class LeaseAnswer {

    /** Closes the body, the message and the lease. Each is the last field of the next, so the content fits in here. */
    private static final String END = "}}}";

    private final ShownBody body;
    private final Buffer start;
    private final String end;

    /** Make it on a worker. */
    LeaseAnswer(String lease, long expiresAtMs, MessageView message) {
        body = ShownBody.of(message.message().body(), Uploads.MAX_BODY_BYTES);
        String json = new Fields()
                .put("lease", lease)
                .time("expiresAt", expiresAtMs)
                .put("message", message.fieldsWith(body.description()))
                .json()
                .encode();
        String field = body.contentField();
        start = Buffer.buffer(json.substring(0, json.length() - END.length()))
                .appendString(field == null ? "" : ",\"" + field + "\":\"");
        end = field == null ? END : "\"" + END;
    }

    Future<Void> writeTo(HttpServerResponse response) {
        return write(response.putHeader(HttpHeaders.CONTENT_TYPE, Call.JSON), start);
    }

    private Future<Void> write(HttpServerResponse response, Buffer out) {
        String quoted = Json.encode(body.nextPiece());
        out.appendString(quoted.substring(1, quoted.length() - 1));
        if (!body.hasMore()) {
            return response.end(out.appendString(end));
        }
        if (!response.headWritten()) {
            response.setChunked(true);
        }
        return response.write(out).compose(written -> write(response, Buffer.buffer()));
    }
}
