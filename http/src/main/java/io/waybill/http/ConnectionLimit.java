package io.waybill.http;

import io.vertx.core.Handler;
import io.vertx.core.http.HttpConnection;

/** Closes connections beyond a number. Each carries one request at a time, so that bounds the waiting requests too. */
final class ConnectionLimit implements Handler<HttpConnection> {

    private static final int MAX_CONNECTIONS = 4096;

    private int open;

    @Override
    public void handle(HttpConnection connection) {
        connection.closeHandler(closed -> open--);
        if (++open > MAX_CONNECTIONS) {
            connection.close();
        }
    }
}
