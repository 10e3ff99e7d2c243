package io.waybill.http.api;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.waybill.core.message.Destination;
import io.waybill.core.port.Rights.Right;
import io.waybill.http.call.ApiCall;
import io.waybill.http.call.BackupStream;
import io.waybill.http.call.HttpCaller;
import io.waybill.http.call.HttpThreads;
import io.waybill.http.call.Problem;
import java.io.IOException;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Streams a backup to its caller, no faster than that reads. The broker writes no file for it. */
final class BackupRoutes {

    /** A backup shows every message, which being an operator alone does not allow. */
    static final RequiredRight NEED = call -> {
        HttpCaller.requireOperator(call.caller());
        HttpCaller.require(call.caller(), Right.READ, Destination.queue(">"));
        HttpCaller.require(call.caller(), Right.READ, Destination.topic(">"));
    };

    private static final Logger LOG = LoggerFactory.getLogger(BackupRoutes.class);

    private final HttpThreads threads;
    private final BackupStream.Source source;
    private boolean running;

    BackupRoutes(HttpThreads threads, BackupStream.Source source) {
        this.threads = threads;
        this.source = source;
    }

    Future<Void> stream(ApiCall call) {
        // Backups that overlapped could keep the store from freeing space for ever.
        if (running) {
            throw new Problem(409, "Another backup is running.");
        }
        running = true;
        return threads.onWorker(source::begin)
                .recover(failure -> Future.failedFuture(
                        failure instanceof IOException
                                ? new Problem(503, "No backup can be made now: " + failure.getMessage())
                                : failure))
                .compose(backup -> send(backup, call))
                .andThen(result -> running = false);
    }

    private Future<Void> send(BackupStream backup, ApiCall call) {
        String who = call.who();
        Promise<Void> sent = Promise.promise();
        pump(backup, call, sent);
        return sent.future()
                .andThen(result -> {
                    backup.close();
                    if (result.succeeded()) {
                        LOG.info("Sent a backup to {}", who);
                    } else {
                        LOG.warn(
                                "A backup for {} broke off: {}",
                                who,
                                result.cause().getMessage());
                        // Without its last chunk, no HTTP client takes the answer for whole.
                        call.request().connection().close();
                    }
                })
                .otherwiseEmpty();
    }

    private void pump(BackupStream backup, ApiCall call, Promise<Void> sent) {
        if (call.caller().rights().isRevoked()) {
            sent.fail("the login is no longer valid");
            return;
        }
        HttpServerResponse response = call.request().response();
        threads.onWorker(() -> Optional.ofNullable(backup.next()))
                .compose(piece -> write(piece, response).map(piece.isPresent()))
                .onFailure(sent::fail)
                .onSuccess(more -> {
                    if (more) {
                        pump(backup, call, sent);
                    } else {
                        sent.complete();
                    }
                });
    }

    private static Future<Void> write(Optional<byte[]> piece, HttpServerResponse response) {
        if (!response.headWritten()) {
            response.setChunked(true).putHeader(HttpHeaders.CONTENT_TYPE, "application/zip");
        }
        return piece.isPresent() ? response.write(Buffer.buffer(piece.get())) : response.end();
    }
}
