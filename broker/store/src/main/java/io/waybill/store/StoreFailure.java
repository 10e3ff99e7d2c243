package io.waybill.store;

import java.io.IOException;

/** A failed sync, or damage found while running. It is thrown on whichever thread met it, and must stop the broker. */
public final class StoreFailure extends RuntimeException {

    private static final long serialVersionUID = 1L;

    StoreFailure(IOException cause) {
        super(cause.getMessage(), cause);
    }
}
