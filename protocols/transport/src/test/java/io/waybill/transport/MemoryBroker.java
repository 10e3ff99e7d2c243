package io.waybill.transport;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.waybill.core.engine.Engine;
import io.waybill.core.engine.admin.Requester;
import io.waybill.core.engine.admin.Selection;
import io.waybill.core.engine.api.AdvisoryFormat;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.BrokerLimits;
import io.waybill.core.policy.Policies;
import io.waybill.core.port.Selectors;
import io.waybill.core.record.LogRecord;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;

/** The real engine behind a real socket, with a log that stays in memory. */
public final class MemoryBroker implements AutoCloseable {

    private final EventLoopGroup group = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final EventLoop loop = group.next();
    private final MemoryLog log = new MemoryLog(this::onEngineThread);
    private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    private final Queue<Throwable> contained = new ConcurrentLinkedQueue<>();
    private final Engine engine;
    private final InetSocketAddress address;

    /** The protocol is made from the engine and the executor of its thread. */
    public MemoryBroker(
            Policies policies,
            Selectors selectors,
            AdvisoryFormat advisories,
            BiFunction<Engine, Executor, ChannelHandler> protocol) {
        this(policies, new BrokerLimits(64 << 20, Long.MAX_VALUE), selectors, advisories, protocol);
    }

    public MemoryBroker(
            Policies policies,
            BrokerLimits limits,
            Selectors selectors,
            AdvisoryFormat advisories,
            BiFunction<Engine, Executor, ChannelHandler> protocol) {
        engine = log.start(policies, limits, selectors, advisories);
        ChannelHandler handler = protocol.apply(engine, this::onEngineThread);
        address = (InetSocketAddress) new ServerBootstrap()
                .group(group)
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline().addLast(new FaultRecorder(), handler);
                    }
                })
                .bind(InetAddress.getLoopbackAddress(), 0)
                .syncUninterruptibly()
                .channel()
                .localAddress();
        var unused = loop.scheduleWithFixedDelay(() -> run(() -> {}), 0, 5, TimeUnit.MILLISECONDS);
    }

    public InetSocketAddress address() {
        return address;
    }

    public void skip(long ms) {
        log.skip(ms);
    }

    /** Sets the clock forward to the next time that is this many minutes past an hour. */
    public void skipToMinute(int minute) {
        log.skip(Math.floorMod(TimeUnit.MINUTES.toMillis(minute) - log.wallMs(), TimeUnit.HOURS.toMillis(1)) + 1);
    }

    /** The exceptions that have closed a connection. Any that is not taken fails the test. */
    public List<Throwable> takeContained() {
        List<Throwable> taken = List.copyOf(contained);
        contained.removeAll(taken);
        return taken;
    }

    public List<LogRecord> records() {
        return log.records();
    }

    /** Returns how many dead letters were moved. */
    public long redrive(Destination deadLetterQueue) {
        var moved = new CompletableFuture<Long>();
        onEngineThread(() -> {
            try {
                engine.operator()
                        .redrive(
                                deadLetterQueue,
                                Selection.ALL,
                                new Requester("test"),
                                result -> moved.complete(result.done()),
                                moved::completeExceptionally);
            } catch (Refusal refusal) {
                moved.completeExceptionally(refusal);
            }
        });
        return moved.join();
    }

    private void onEngineThread(Runnable task) {
        loop.execute(() -> run(task));
    }

    /** What throws here would stop a real broker, so it drops every client and fails the test. */
    private void run(Runnable task) {
        try {
            task.run();
            engine.turn();
        } catch (RuntimeException | AssertionError e) {
            failures.add(e);
            var unused = group.shutdownGracefully(0, 0, TimeUnit.SECONDS);
        }
    }

    @Override
    public void close() {
        group.shutdownGracefully(0, 30, TimeUnit.SECONDS).syncUninterruptibly();
        if (!failures.isEmpty()) {
            throw new AssertionError("The engine's thread failed", failures.peek());
        }
        if (!contained.isEmpty()) {
            throw new AssertionError("A protocol failed", contained.peek());
        }
    }

    private final class FaultRecorder extends ChannelInboundHandlerAdapter {
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            if (cause instanceof RuntimeException) {
                contained.add(cause);
            }
            context.fireExceptionCaught(cause);
        }
    }
}
