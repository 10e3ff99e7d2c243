package io.waybill.transport;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a connection's input to its protocol, and keeps its large frames from harming other connections: they arrive
 * within the {@link InboundBudget}, and the largest are decoded off the event loop.
 */
final class InboundReader implements InboundBudget.Reader {

    private static final int CHUNKS_PER_SYNC = 4;

    private final SocketEndpoint<?, ?> socket;
    private InboundBudget.@Nullable Claim claim;

    /** Not null while a frame is decoded elsewhere. The socket is not read then, so this is the rest of one read. */
    private @Nullable List<ByteBuf> unread;

    /** Not null while some input waits on disk. All that comes meanwhile goes behind it. */
    private @Nullable InputSpool spool;

    private @Nullable Runnable afterDecoding;
    private int partialBytes;
    private int webSocketBytes;

    /** The part of the unfinished frame that is counted in the {@link RequestBudget}. */
    private int countedBytes;

    InboundReader(SocketEndpoint<?, ?> socket) {
        this.socket = socket;
    }

    /** Takes the input over. */
    void read(ByteBuf input) {
        boolean overrun =
                socket.channel.config().getRecvByteBufAllocator() instanceof BudgetedReads reads && reads.isOverrun();
        if (spool == null && !overrun) {
            decode(input);
            return;
        }
        try {
            if (!socket.isClosing()) {
                spool().add(input);
            }
        } catch (IOException e) {
            socket.fail(e);
        } finally {
            input.release();
        }
    }

    private InputSpool spool() throws IOException {
        if (spool == null) {
            InputSpool created = new InputSpool();
            spool = created;
            CompletableFuture<Void> done = new CompletableFuture<>();
            socket.budget.replayInTurn(() -> socket.afterPause(0, () -> replay(created, done)), done);
        }
        return spool;
    }

    /** As fast as the log takes it. The client has gone, so what has no room is let in over its limit. */
    private void replay(InputSpool from, CompletableFuture<Void> done) {
        boolean ended = unread == null && (from.isEmpty() || socket.isClosing());
        try {
            if (ended) {
                from.close();
            }
            for (int i = 0; i < CHUNKS_PER_SYNC && !ended && unread == null && !from.isEmpty(); i++) {
                decode(from.take(socket.channel.alloc()));
            }
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            socket.fail(e);
        }
        if (ended) {
            spool = null;
            done.complete(null);
            readOn();
        } else {
            socket.handOver();
            socket.submit(() -> socket.budget.whenLogged(() -> socket.afterPause(0, () -> replay(from, done))));
        }
    }

    private void decode(ByteBuf input) {
        try {
            if (unread == null && !socket.isClosing()) {
                webSocketBytes = 0;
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
        return isUpToDate() && (claim == null ? otherwise : claim.mayRead(otherwise));
    }

    private boolean isUpToDate() {
        return unread == null && spool == null;
    }

    void heldByWebSocket(int bytes) {
        webSocketBytes = bytes;
        measure();
    }

    int unfinishedBytes() {
        return socket.partialFrameBytes() + webSocketBytes;
    }

    /** A read is smaller than a large frame, so a smaller rest means that the large frame has ended. */
    private void measure() {
        if (unread != null || socket.isClosing()) {
            return;
        }
        int before = partialBytes;
        partialBytes = unfinishedBytes();
        if (claim != null && partialBytes < before) {
            InboundBudget.Claim whole = claim;
            claim = null;
            socket.handOver();
            whole.complete(socket::submit);
            socket.updateReading();
        }
        if (claim != null || partialBytes > socket.budget.largeFrameBytes()) {
            grow();
        }
        count(Math.min(partialBytes, InboundBudget.LARGE_BYTES));
    }

    private void count(int bytes) {
        socket.budget.countPartial((long) bytes - countedBytes);
        countedBytes = bytes;
    }

    private void grow() {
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
        rest.forEach(input -> socket.closeOnError(() -> decode(input)));
        readOn();
    }

    private void readOn() {
        socket.handOver();
        socket.updateReading();
        if (afterDecoding != null && isUpToDate()) {
            afterDecoding.run();
        }
    }

    /** A client may send a large message and hang up at once. What it sent still counts. */
    void whenDecoded(Runnable task) {
        if (isUpToDate()) {
            task.run();
        } else {
            afterDecoding = task;
        }
    }

    void abandon() {
        count(0);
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
