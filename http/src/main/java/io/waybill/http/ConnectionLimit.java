package io.waybill.http;

import io.vertx.core.Handler;
import io.vertx.core.http.HttpConnection;

/** Closes connections beyond a number. Each carries one request at a time, so that bounds the waiting requests too. */
final class ConnectionLimit implements Handler<HttpConnection> {

    private static final int MAX_CONNECTIONS = 4096;

    private final Entrance entrance;
    private int open;

    ConnectionLimit(Entrance entrance) {
        this.entrance = entrance;
    }

    @Override
    public void handle(HttpConnection connection) {
        entrance.opened(connection);
        connection.closeHandler(closed -> {
            open--;
            entrance.closed(connection);
        });
        if (++open > MAX_CONNECTIONS) {
            connection.close();
        }
    }
}
