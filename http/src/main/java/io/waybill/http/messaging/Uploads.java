package io.waybill.http.messaging;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.waybill.http.call.Problem;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads requests' bodies, within a limit for each and one for all that are in memory at a time. */
final class Uploads {

    static final int MAX_BODY_BYTES = 16 << 20;

    private static final long MAX_TOTAL_BYTES = 2L * MAX_BODY_BYTES;

    private long totalBytes;

    /** The body counts against the total until the future from {@code use} ends. */
    <T> Future<T> read(HttpServerRequest request, Function<byte[], Future<T>> use) {
        String announced = request.getHeader(HttpHeaders.CONTENT_LENGTH);
        if (announced != null && Long.parseLong(announced) > MAX_BODY_BYTES) {
            throw tooLarge();
        }
        Upload upload = new Upload();
        request.handler(upload::add)
                .endHandler(end -> upload.finish())
                .exceptionHandler(e -> upload.fail(Problem.badRequest("The body ended early or is malformed.")));
        if (request.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true)) {
            request.response().writeContinue();
        }
        return upload.whole.future().compose(use).andThen(result -> totalBytes -= upload.countedBytes);
    }

    private static Problem tooLarge() {
        return new Problem(413, "A message's body may have at most " + (MAX_BODY_BYTES >> 20) + " MiB over HTTP.");
    }

    private final class Upload {

        final Promise<byte[]> whole = Promise.promise();
        long countedBytes;

        /** Null once it has ended. After a failure the rest is read and dropped, so that the sender gets its answer. */
        private @Nullable Buffer content = Buffer.buffer();

        void add(Buffer chunk) {
            if (content == null) {
                return;
            }
            if (countedBytes + chunk.length() > MAX_BODY_BYTES) {
                fail(tooLarge());
            } else if (totalBytes + chunk.length() > MAX_TOTAL_BYTES) {
                fail(new Problem(503, "Too many large messages are being sent at once. Try again later."));
            } else {
                countedBytes += chunk.length();
                totalBytes += chunk.length();
                content.appendBuffer(chunk);
            }
        }

        void finish() {
            if (content != null) {
                byte[] bytes = content.getBytes();
                content = null;
                whole.complete(bytes);
            }
        }

        void fail(Problem why) {
            content = null;
            whole.tryFail(why);
        }
    }
}
