package io.waybill.simulation.disk;

import java.io.IOException;

/** To the store it is a plain IOException. */
public final class UnreadableSectorException extends IOException {

    private static final long serialVersionUID = 1L;

    UnreadableSectorException() {
        super("Input/output error");
    }
}
