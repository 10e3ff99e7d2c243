package io.waybill.server.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TurnMeterTest {

    private static final long SECOND_NS = 1_000_000_000;

    private final AtomicLong nowNs = new AtomicLong();
    private final TurnMeter meter = new TurnMeter(nowNs::get);
    private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, meter.measuring(NioIoHandler.newFactory()));

    @AfterEach
    void stop() {
        loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
    }

    @Test
    void tasksWithNoLookAtTheSocketsBetweenThemAreOneTurnWhichIsForgottenInTime() {
        loop.execute(() -> {
            nowNs.addAndGet(2 * SECOND_NS);
            loop.execute(() -> nowNs.addAndGet(3 * SECOND_NS));
        });
        await().until(() -> meter.longestNs() / SECOND_NS == 5);

        await().pollInterval(Duration.ofMillis(1)).until(() -> {
            loop.submit(() -> nowNs.addAndGet(SECOND_NS)).sync();
            return meter.longestNs() < 5 * SECOND_NS;
        });
        assertThat(nowNs.get()).isGreaterThanOrEqualTo(120 * SECOND_NS);
    }

    @Test
    void workOnASocketCounts() throws Exception {
        long busyNs = SECOND_NS / 5;
        var address = (InetSocketAddress) new ServerBootstrap()
                .group(loop)
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInboundHandlerAdapter() {
                    @Override
                    public void channelReadComplete(ChannelHandlerContext context) {
                        for (long from = System.nanoTime(); System.nanoTime() - from < busyNs; ) {
                            LockSupport.parkNanos(busyNs);
                        }
                    }
                })
                .bind(InetAddress.getLoopbackAddress(), 0)
                .sync()
                .channel()
                .localAddress();

        new Socket(address.getAddress(), address.getPort()).close();

        await().until(() -> meter.longestNs() >= busyNs);
    }
}
