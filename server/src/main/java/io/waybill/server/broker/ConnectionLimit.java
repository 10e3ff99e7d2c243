package io.waybill.server.broker;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** On a listening socket, closes each connection beyond its {@code maximumConnections} as soon as it is accepted. */
final class ConnectionLimit extends ChannelInboundHandlerAdapter {

    private static final Logger LOG = LoggerFactory.getLogger(ConnectionLimit.class);

    /** Clients that are turned away come back at once, and must not fill the log. */
    private static final long WARNING_INTERVAL_NS = TimeUnit.SECONDS.toNanos(10);

    private final int maxConnections;
    private final AtomicInteger open = new AtomicInteger();
    private long turnedAway;
    private long warnedAtNs = System.nanoTime() - WARNING_INTERVAL_NS;

    ConnectionLimit(int maxConnections) {
        this.maxConnections = maxConnections;
    }

    @Override
    public void channelRead(ChannelHandlerContext listener, Object accepted) {
        Channel client = (Channel) accepted;
        if (open.get() < maxConnections) {
            open.incrementAndGet();
            listener.fireChannelRead(client);
            // Only now has it an event loop to tell of its end.
            client.closeFuture().addListener(closed -> open.decrementAndGet());
            return;
        }
        turnedAway++;
        if (System.nanoTime() - warnedAtNs >= WARNING_INTERVAL_NS) {
            warnedAtNs = System.nanoTime();
            LOG.warn(
                    "Turned away {}, as {} is at its maximumConnections of {}; {} turned away since the start",
                    client.remoteAddress(),
                    listener.channel().localAddress(),
                    maxConnections,
                    turnedAway);
        }
        // It has no event loop, so this is the only way to close it.
        client.unsafe().closeForcibly();
    }
}
