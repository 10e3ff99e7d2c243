package io.waybill.server.broker;

import io.waybill.config.BrokerConfig;
import io.waybill.http.HttpServer;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A running broker. So far it serves only HTTP, and so never reports itself ready. */
public final class Broker implements AutoCloseable {

    private final HttpServer http;
    private final CompletableFuture<Optional<String>> stopped = new CompletableFuture<>();

    private Broker(HttpServer http) {
        this.http = http;
    }

    public static Broker start(BrokerConfig config) throws StartException {
        try {
            return new Broker(
                    HttpServer.start(config.http().host(), config.http().port(), () -> false));
        } catch (IOException e) {
            throw new StartException(String.valueOf(e.getMessage()), e);
        }
    }

    public List<URI> addresses() {
        return List.of(URI.create("http://" + http.address().getHostString() + ":"
                + http.address().getPort()));
    }

    public Optional<String> awaitStop() {
        return stopped.join();
    }

    @Override
    public void close() {
        http.close();
        stopped.complete(Optional.empty());
    }
}
