package io.waybill.transport;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a connection's input to its protocol, and keeps its large frames from harming other connections: they arrive
 * within the {@link InboundBudget}, and the largest are decoded off the event loop.
 */
final class InboundReader implements InboundBudget.Reader {

    private final SocketEndpoint<?, ?> socket;
    private InboundBudget.@Nullable Claim claim;

    /** Not null while a frame is decoded elsewhere. The socket is not read then, so this is the rest of one read. */
    private @Nullable List<ByteBuf> unread;

    private @Nullable Runnable afterDecoding;

    InboundReader(SocketEndpoint<?, ?> socket) {
        this.socket = socket;
    }

    /** Takes the input over. */
    void read(ByteBuf input) {
        try {
            if (unread == null && !socket.isClosing()) {
                socket.read(input);
                measure();
            }
            if (unread != null) {
                unread.add(input.retain());
            }
        } finally {
            input.release();
        }
    }

    boolean mayRead(boolean otherwise) {
        return unread == null && (claim == null ? otherwise : claim.mayRead(otherwise));
    }

    /** A read is smaller than a large frame, so a small rest means that the large frame has ended. */
    void measure() {
        if (unread != null || socket.isClosing()) {
            return;
        }
        int partialBytes = socket.partialFrameBytes();
        if (partialBytes > InboundBudget.LARGE_BYTES) {
            grow(partialBytes);
        } else if (claim != null) {
            InboundBudget.Claim whole = claim;
            claim = null;
            socket.handOver();
            whole.complete();
            socket.updateReading();
        }
    }

    private void grow(int partialBytes) {
        if (claim == null) {
            InboundBudget budget = socket.channel.attr(InboundBudget.OF_CHANNEL).get();
            if (budget == null) {
                return;
            }
            claim = budget.claim(this);
        }
        claim.growTo(partialBytes);
        socket.updateReading();
    }

    <T> void decodeElsewhere(Supplier<T> work, Consumer<T> then) {
        List<ByteBuf> rest = new ArrayList<>();
        unread = rest;
        socket.updateReading();
        ForkJoinPool.commonPool().execute(() -> {
            try {
                T result = work.get();
                socket.laterOnEventLoop(() -> resume(() -> then.accept(result), rest));
            } catch (RuntimeException | OutOfMemoryError e) {
                socket.laterOnEventLoop(() -> resume(() -> socket.undecodable(e), rest));
            }
        });
    }

    private void resume(Runnable outcome, List<ByteBuf> rest) {
        unread = null;
        socket.closeOnError(outcome);
        rest.forEach(input -> socket.closeOnError(() -> read(input)));
        socket.handOver();
        socket.updateReading();
        if (afterDecoding != null && unread == null) {
            afterDecoding.run();
        }
    }

    /** A client may send a large message and hang up at once. What it sent still counts. */
    void whenDecoded(Runnable task) {
        if (unread == null) {
            task.run();
        } else {
            afterDecoding = task;
        }
    }

    void abandon() {
        if (claim != null) {
            claim.abandon();
            claim = null;
        }
    }

    @Override
    public void wake() {
        socket.laterOnEventLoop(socket::updateReading);
    }

    @Override
    public void evict(String reason) {
        socket.laterOnEventLoop(() -> socket.refuse(reason));
    }
}
