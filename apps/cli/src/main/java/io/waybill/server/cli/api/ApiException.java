package io.waybill.server.cli.api;

import java.net.HttpURLConnection;

/** The broker refused a request or did not answer it. The message is a whole line for the user. */
public final class ApiException extends Exception {

    private static final long serialVersionUID = 1L;
    private static final int NO_STATUS = 0;

    private final int status;

    ApiException(String message) {
        this(message, NO_STATUS);
    }

    ApiException(String message, int status) {
        super(message);
        this.status = status;
    }

    /** Whether the request itself is wrong, so that asking again cannot help. */
    public boolean isBadInput() {
        return status == HttpURLConnection.HTTP_BAD_REQUEST;
    }

    public boolean isNotFound() {
        return status == HttpURLConnection.HTTP_NOT_FOUND;
    }

    public boolean isDenied() {
        return status == HttpURLConnection.HTTP_FORBIDDEN;
    }
}
