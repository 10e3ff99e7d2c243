package io.waybill.http.messaging;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.waybill.http.call.Problem;
import io.waybill.transport.FrameLimit;
import io.waybill.transport.InboundBudget;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads requests' bodies. Small ones share a fixed total, and large ones are paced by the broker's budget. */
public final class RequestBodies {

    private static final int MAX_BODY_BYTES = FrameLimit.fittedToHeap(100 << 20);
    private static final long MAX_SMALL_TOTAL_BYTES = 32 << 20;

    /** Bodies that flow control holds back have left the budget, so they need a limit of their own. */
    private static final long MAX_UNANSWERED_BYTES = FrameLimit.fittedToHeap(Integer.MAX_VALUE);

    /** Pieces can be a byte each, so they are joined up to this size. */
    private static final int PAGE_BYTES = 64 << 10;

    private final InboundBudget budget;
    private long smallBytes;
    private long unansweredBytes;

    public RequestBodies(InboundBudget budget) {
        this.budget = budget;
    }

    /**
     * The two steps are apart so that the raw bytes are garbage before the engine makes its own copy.
     *
     * @param use hands the message to the engine's thread. It counts as in memory until the future from that ends.
     */
    public <P, T> Future<T> read(HttpServerRequest request, Function<byte[], P> parse, Function<P, Future<T>> use) {
        String announced = request.getHeader(HttpHeaders.CONTENT_LENGTH);
        if (announced != null && Long.parseLong(announced) > MAX_BODY_BYTES) {
            throw tooLarge();
        }
        Upload<P, T> upload = new Upload<>(request, parse, use);
        request.handler(upload::add)
                .endHandler(end -> upload.finish())
                .exceptionHandler(e -> upload.fail(Problem.badRequest("The body ended early or is malformed.")));
        if (request.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true)) {
            request.response().writeContinue();
        }
        return upload.outcome.future().andThen(result -> upload.leaveTotals());
    }

    private static Problem tooLarge() {
        return new Problem(413, "A message's body may have at most " + MAX_BODY_BYTES + " bytes.");
    }

    private static Problem busy() {
        return new Problem(503, "Too many large messages are being sent at once. Try again later.");
    }

    private final class Upload<P, T> implements InboundBudget.Reader {

        final Promise<T> outcome = Promise.promise();

        private final Context loop = Vertx.currentContext();
        private final HttpServerRequest request;
        private final Function<byte[], P> parse;
        private final Function<P, Future<T>> use;
        private final List<Buffer> pages = new ArrayList<>();
        private InboundBudget.@Nullable Claim claim;
        private int length;
        private int ownSmallBytes;
        private int ownUnansweredBytes;
        private boolean paused;

        /** After a failure the rest is read and dropped, so that the sender gets its answer. */
        private boolean ended;

        Upload(HttpServerRequest request, Function<byte[], P> parse, Function<P, Future<T>> use) {
            this.parse = parse;
            this.request = request;
            this.use = use;
        }

        void add(Buffer piece) {
            if (ended) {
                return;
            }
            length += piece.length();
            if (length > MAX_BODY_BYTES) {
                fail(tooLarge());
            } else if (length > InboundBudget.LARGE_BYTES) {
                keep(piece);
                if (claim == null) {
                    leaveTotals();
                    claim = budget.claim(this);
                }
                claim.growTo(length);
                updateReading();
            } else if (smallBytes + piece.length() > MAX_SMALL_TOTAL_BYTES) {
                fail(busy());
            } else {
                keep(piece);
                ownSmallBytes += piece.length();
                smallBytes += piece.length();
            }
        }

        private void keep(Buffer piece) {
            Buffer last = pages.isEmpty() ? null : pages.get(pages.size() - 1);
            if (last != null && last.length() + piece.length() <= PAGE_BYTES) {
                last.appendBuffer(piece);
            } else {
                pages.add(piece.copy());
            }
        }

        void finish() {
            if (ended) {
                return;
            }
            if (claim != null) {
                if (unansweredBytes + length > MAX_UNANSWERED_BYTES) {
                    fail(busy());
                    return;
                }
                ownUnansweredBytes = length;
                unansweredBytes += length;
            }
            ended = true;
            Future.succeededFuture()
                    .map(nothing -> parse.apply(joined()))
                    .compose(use)
                    .onComplete(outcome);
            if (claim != null) {
                claim.complete();
            }
        }

        private byte[] joined() {
            byte[] whole = new byte[length];
            int at = 0;
            for (Buffer page : pages) {
                page.getBytes(whole, at);
                at += page.length();
            }
            pages.clear();
            return whole;
        }

        void fail(Problem why) {
            if (ended) {
                return;
            }
            ended = true;
            pages.clear();
            if (claim != null) {
                claim.abandon();
                updateReading();
            }
            outcome.fail(why);
        }

        void leaveTotals() {
            smallBytes -= ownSmallBytes;
            unansweredBytes -= ownUnansweredBytes;
            ownSmallBytes = 0;
            ownUnansweredBytes = 0;
        }

        private void updateReading() {
            boolean pause = claim != null && !claim.mayRead(true);
            if (pause != paused) {
                paused = pause;
                var unused = pause ? request.pause() : request.resume();
            }
        }

        @Override
        public void wake() {
            loop.runOnContext(unused -> updateReading());
        }

        @Override
        public void evict(String reason) {
            loop.runOnContext(unused -> fail(new Problem(408, "The request was given up: " + reason + ".")));
        }
    }
}
