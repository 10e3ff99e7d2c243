package io.waybill.openwire.session;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.waybill.core.engine.Engine;
import io.waybill.core.engine.EngineSettings;
import io.waybill.core.policy.BrokerLimits;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.port.Clock;
import io.waybill.core.port.CommitLog;
import io.waybill.core.port.SegmentStore;
import io.waybill.core.record.LogRecord;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Snapshot;
import io.waybill.openwire.OpenWireProtocol;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The real engine behind a real socket, with a log that stays in memory. */
final class MemoryBroker implements CommitLog, SegmentStore, Clock, AutoCloseable {

    private final EventLoopGroup group = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final EventLoop loop = group.next();
    private final Map<Long, LogRecord> records = new ConcurrentHashMap<>();
    private final Engine engine;
    private final InetSocketAddress address;

    MemoryBroker() {
        var settings = new EngineSettings(
                "test",
                "test-id",
                destination -> DestinationPolicy.DEFAULT,
                new BrokerLimits(64 << 20, Long.MAX_VALUE),
                warning -> {},
                text -> {
                    throw new IllegalArgumentException("Selectors are not available here");
                });
        engine = Engine.start(settings, new BrokerState(ByteBuffer::allocate), this, this, this);
        var protocol = new OpenWireProtocol(
                engine,
                this::onEngineThread,
                new OpenWireProtocol.Settings("test", "test-id", OpenWireProtocol.DEFAULT_MAX_FRAME_BYTES, false));
        address = (InetSocketAddress) new ServerBootstrap()
                .group(group)
                .channel(NioServerSocketChannel.class)
                .childHandler(protocol)
                .bind(InetAddress.getLoopbackAddress(), 0)
                .syncUninterruptibly()
                .channel()
                .localAddress();
        var unused = loop.scheduleWithFixedDelay(engine::turn, 0, 5, TimeUnit.MILLISECONDS);
    }

    InetSocketAddress address() {
        return address;
    }

    List<LogRecord> records() {
        return List.copyOf(records.values());
    }

    private void onEngineThread(Runnable task) {
        loop.execute(() -> {
            task.run();
            engine.turn();
        });
    }

    @Override
    public void append(List<LogRecord> batch, Runnable committed) {
        batch.forEach(record -> records.put(record.sequence(), record));
        committed.run();
    }

    @Override
    public void read(long[] sequences, Consumer<Map<Long, LogRecord>> done) {
        onEngineThread(() -> done.accept(Arrays.stream(sequences)
                .distinct()
                .boxed()
                .collect(Collectors.toMap(sequence -> sequence, records::get))));
    }

    @Override
    public long roomBytes() {
        return 1L << 40;
    }

    @Override
    public boolean wantsCheckpoint(long entries, long diskBytes) {
        return false;
    }

    @Override
    public void checkpoint(Snapshot snapshot, Runnable done) {
        throw new AssertionError("no checkpoint was asked for");
    }

    @Override
    public long wallMs() {
        return System.currentTimeMillis();
    }

    @Override
    public long elapsedMs() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    @Override
    public void close() {
        group.shutdownGracefully(0, 30, TimeUnit.SECONDS).syncUninterruptibly();
    }
}
