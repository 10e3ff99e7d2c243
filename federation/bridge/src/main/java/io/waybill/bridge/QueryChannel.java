package io.waybill.bridge;

import io.waybill.bridge.link.PeerLink;
import io.waybill.core.message.Message;
import io.waybill.openwire.codec.PeerFrame;
import io.waybill.openwire.codec.PeerFrame.Answer;
import io.waybill.openwire.codec.PeerFrame.Question;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Carries questions and their answers over one link, in both directions, without looking into them. */
final class QueryChannel {
    /** In each direction. */
    private static final int MAX_OPEN = 256;

    private static final int MAX_BODY_BYTES = 8 << 20;

    private final PeerLink link;
    private final BridgeRegistry bridges;
    private final Map<Integer, CompletableFuture<byte[]>> asked = new HashMap<>();
    private int lastId;
    private int answering;

    QueryChannel(PeerLink link, BridgeRegistry bridges) {
        this.link = link;
        this.bridges = bridges;
    }

    void ask(byte[] question, CompletableFuture<byte[]> answer) {
        asked.values().removeIf(CompletableFuture::isDone);
        if (asked.size() >= MAX_OPEN) {
            answer.completeExceptionally(new IOException("too many questions are waiting for its answer"));
            return;
        }
        asked.put(++lastId, answer);
        link.send(new Question(lastId, question));
    }

    void handle(PeerFrame frame) {
        if (frame instanceof Question question) {
            answer(question);
        } else if (frame instanceof Answer answer) {
            CompletableFuture<byte[]> waiting = asked.remove(answer.id());
            if (waiting != null && answer.error() != null) {
                waiting.completeExceptionally(new IOException(answer.error()));
            } else if (waiting != null) {
                waiting.complete(answer.body());
            }
        }
    }

    private void answer(Question question) {
        int id = question.id();
        if (answering >= MAX_OPEN) {
            link.send(new Answer(id, Message.NO_BYTES, "it is busy with other questions"));
            return;
        }
        answering++;
        // As a stage of a future, a question that cannot be read fails only itself.
        var unused = CompletableFuture.completedFuture(question.body())
                .thenCompose(body -> bridges.answers.apply(link.rights(), body))
                .whenComplete((body, failure) -> link.soon(() -> {
                    answering--;
                    link.send(frame(id, body, failure));
                }));
    }

    private static Answer frame(int id, byte[] body, @Nullable Throwable failure) {
        if (failure != null) {
            Throwable cause =
                    failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
            return new Answer(id, Message.NO_BYTES, String.valueOf(cause.getMessage()));
        }
        return body.length > MAX_BODY_BYTES
                ? new Answer(id, Message.NO_BYTES, "its answer is longer than " + MAX_BODY_BYTES + " bytes")
                : new Answer(id, body, null);
    }

    void close(String reason) {
        asked.values().forEach(answer -> answer.completeExceptionally(new IOException("its link broke: " + reason)));
        asked.clear();
    }
}
