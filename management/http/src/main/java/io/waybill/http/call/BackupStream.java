package io.waybill.http.call;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A zip of the broker's data folder as it was at one moment, made piece by piece. Its methods may block. */
public interface BackupStream extends AutoCloseable {

    @FunctionalInterface
    interface Source {
        /** It holds all that has been confirmed by now. */
        BackupStream begin() throws IOException;
    }

    /** Null after the last piece. */
    byte @Nullable [] next() throws IOException;

    /** Lets the store tidy its files again. */
    @Override
    void close();
}
