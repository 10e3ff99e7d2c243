package io.waybill.transport;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelOutboundBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Encodes a connection's frames in order, into as few buffers as it can, and flushes once for each batch. */
final class OutboundWriter<O> {

    /** Frames share a buffer up to this size; a larger one gets its own. */
    private static final int MAX_SHARED_BUFFER_BYTES = 256 << 10;

    /**
     * Beyond this, encoding waits for the socket: a frame can be far larger than the message that the engine counted.
     */
    private static final long MAX_ENCODED_BYTES = 8 << 20;

    /** The frames for one buffer. */
    private record Run<O>(
            List<O> frames,
            int estimatedBytes,
            long replyBytes,
            @Nullable Runnable whenWritten) {}

    private final SocketEndpoint<?, O> socket;
    private final ArrayDeque<Run<O>> waiting = new ArrayDeque<>(2);
    private long encodedBytes;
    private long encodedEver;
    private boolean encodingElsewhere;
    private boolean hurried;

    OutboundWriter(SocketEndpoint<?, O> socket) {
        this.socket = socket;
    }

    /** {@code whenWritten} runs on the event loop once the socket has taken the whole batch. */
    void add(List<O> batch, @Nullable Runnable whenWritten) {
        int start = 0;
        int bytes = 0;
        long replyBytes = 0;
        boolean previousGoesAlone = false;
        for (int i = 0; i < batch.size(); i++) {
            O frame = batch.get(i);
            int next = socket.estimatedBytes(frame);
            boolean goesAlone = !socket.packsFrames() || socket.slowEncoder(frame) != null;
            if (i > start && (goesAlone || previousGoesAlone || next > MAX_SHARED_BUFFER_BYTES - bytes)) {
                enqueue(new Run<>(batch.subList(start, i), bytes, replyBytes, null));
                start = i;
                bytes = 0;
                replyBytes = 0;
            }
            bytes += next;
            replyBytes += socket.isMessage(frame) ? 0 : next;
            previousGoesAlone = goesAlone;
        }
        enqueue(new Run<>(batch.subList(start, batch.size()), bytes, replyBytes, whenWritten));
        drain();
    }

    /** Others wait for the memory, so the client must keep the pace that the {@link InboundBudget} asks of a sender. */
    void hurry() {
        long unsent = unsentBytes();
        if (hurried || unsent == 0) {
            return;
        }
        hurried = true;

        long goal = encodedEver - unsent + Math.min(unsent, InboundBudget.MIN_PROGRESS_BYTES);
        var unused = socket.channel
                .eventLoop()
                .schedule(() -> checkProgress(goal), InboundBudget.PERIOD_SECONDS, TimeUnit.SECONDS);
    }

    private void checkProgress(long goal) {
        hurried = false;
        if (socket.channel.isActive() && encodedEver - unsentBytes() < goal) {
            socket.refuse("it read less than " + (InboundBudget.MIN_PROGRESS_BYTES >> 20) + " MB of its messages in "
                    + InboundBudget.PERIOD_SECONDS + " s, while others waited for the memory");
        }
    }

    /** Only the channel knows how far the socket has got within a buffer. */
    private long unsentBytes() {
        ChannelOutboundBuffer pending = socket.channel.unsafe().outboundBuffer();
        return pending == null ? 0 : pending.totalPendingWriteBytes() - pending.currentProgress();
    }

    private void enqueue(Run<O> run) {
        socket.inFlight.writing(run.replyBytes);
        waiting.addLast(run);
    }

    private void drain() {
        while (!waiting.isEmpty()
                && !encodingElsewhere
                && encodedBytes < MAX_ENCODED_BYTES
                && socket.channel.isActive()) {
            Run<O> run = waiting.removeFirst();
            Executor elsewhere = run.frames.size() == 1 ? slowEncoder(run) : null;
            if (elsewhere == null) {
                write(run, encode(run, socket.channel.alloc().ioBuffer(run.estimatedBytes)));
            } else {
                encodingElsewhere = true;
                elsewhere.execute(() -> encodeElsewhere(run));
            }
        }
        socket.channel.flush();
    }

    private @Nullable Executor slowEncoder(Run<O> run) {
        Executor own = socket.slowEncoder(run.frames.get(0));
        return own == null && run.estimatedBytes >= FrameAccumulator.SLOW_BYTES ? ForkJoinPool.commonPool() : own;
    }

    /** The buffer is written even if the channel has closed meanwhile, which is what frees it. */
    private void encodeElsewhere(Run<O> run) {
        try {
            ByteBuf out = encode(run, socket.channel.alloc().ioBuffer(run.estimatedBytes));
            socket.laterOnEventLoop(() -> {
                encodingElsewhere = false;
                write(run, out);
                drain();
            });
        } catch (RuntimeException | OutOfMemoryError e) {
            socket.onEventLoop(() -> socket.fail(e));
        }
    }

    private ByteBuf encode(Run<O> run, ByteBuf out) {
        try {
            run.frames.forEach(frame -> socket.encode(frame, out));
            return out;
        } catch (RuntimeException | OutOfMemoryError e) {
            out.release();
            throw e;
        }
    }

    /** The listener does not refer to the run, which would keep its messages on the heap. */
    private void write(Run<O> run, ByteBuf out) {
        int bytes = out.readableBytes();
        long replyBytes = run.replyBytes;
        Runnable whenWritten = run.whenWritten;
        encodedBytes += bytes;
        encodedEver += bytes;
        socket.channel.write(out).addListener(result -> {
            if (!result.isSuccess()) {
                socket.closeNow();
                return;
            }
            encodedBytes -= bytes;
            socket.inFlight.written(replyBytes);
            if (whenWritten != null) {
                whenWritten.run();
            }
            socket.updateReading();
            if (!waiting.isEmpty() && !encodingElsewhere) {
                socket.laterOnEventLoop(this::drain);
            }
        });
    }
}
