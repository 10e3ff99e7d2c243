package io.waybill.server.cli;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.DefaultChannelId;
import io.netty.channel.epoll.Epoll;
import io.waybill.core.message.Destination;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

/**
 * Sets up the libraries that every broker needs, on a second core, while picocli builds the command on the first. Each
 * takes about a third of the time until the broker listens.
 */
final class LibraryPreloader extends Thread {
    private final CompletableFuture<Boolean> loggingReady = new CompletableFuture<>();

    LibraryPreloader() {
        super("waybill-preload");
    }

    @Override
    @SuppressWarnings("ReturnValueIgnored") // Each is called for the classes that it initialises.
    public void run() {
        try {
            LoggerFactory.getILoggerFactory();
        } finally {
            loggingReady.complete(true);
        }
        Epoll.isAvailable();
        ByteBufAllocator.DEFAULT.isDirectBufferPooled();
        DefaultChannelId.newInstance();
        // The first hash of any record sets up the JDK's machinery for all of them.
        Destination.queue("preload").hashCode();
    }

    /** Logging must not be used while this thread sets it up. The rest is safe to use at any time. */
    void awaitLogging() {
        loggingReady.join();
    }
}
