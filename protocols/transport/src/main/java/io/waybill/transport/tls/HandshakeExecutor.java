package io.waybill.transport.tls;

import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLEngine;

/**
 * Keeps the arithmetic of handshakes off the event loops, one of which is also the engine's: a thousand clients that
 * reconnect at once would otherwise stop all delivery for seconds. A connection has at most one task waiting.
 */
final class HandshakeExecutor {

    private static final long TIMEOUT_SECONDS = 30;
    private static final long IDLE_SECONDS = 5;
    private static final int THREADS = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);

    private static final ThreadPoolExecutor WORKERS = new ThreadPoolExecutor(
            THREADS,
            THREADS,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            new DefaultThreadFactory("waybill-tls", true));

    static {
        WORKERS.allowCoreThreadTimeOut(true);
    }

    private HandshakeExecutor() {}

    static SslHandler handlerFor(SSLEngine engine) {
        SslHandler handler = new SslHandler(engine, WORKERS);
        handler.setHandshakeTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS);
        return handler;
    }
}
