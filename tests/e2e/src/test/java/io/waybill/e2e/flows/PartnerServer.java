package io.waybill.e2e.flows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.waybill.support.waiting.Timeouts;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** The server that flows call. It answers in capitals, and holds back the answer to a body that starts with "hold". */
final class PartnerServer implements AutoCloseable {
    final BlockingQueue<String> held = new LinkedBlockingQueue<>();
    final Semaphore releases = new Semaphore(0);

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    PartnerServer() throws IOException {
        server.setExecutor(threads);
        server.createContext("/", this::answer);
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    String nextHeld() throws InterruptedException {
        return held.poll(Timeouts.LIMIT.toSeconds(), TimeUnit.SECONDS);
    }

    private void answer(HttpExchange call) throws IOException {
        String body = new String(call.getRequestBody().readAllBytes(), UTF_8);
        if (body.startsWith("hold")) {
            held.add(body);
            try {
                releases.acquire();
            } catch (InterruptedException closing) {
                Thread.currentThread().interrupt();
            }
        }
        String authorization = Objects.toString(call.getRequestHeaders().getFirst("Authorization"), "");
        byte[] answer = (body.toUpperCase(Locale.ROOT) + " " + call.getRequestURI() + authorization).getBytes(UTF_8);
        call.getResponseHeaders().add("Set-Cookie", "session=partner");
        call.sendResponseHeaders(body.equals("down") ? 500 : 200, answer.length);
        call.getResponseBody().write(answer);
        call.close();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
