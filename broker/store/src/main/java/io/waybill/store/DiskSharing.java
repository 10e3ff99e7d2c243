package io.waybill.store;

import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/** While the log has others to sync, long work on the upkeep thread leaves them the disk for twice as long as it takes itself. */
record DiskSharing(LongSupplier loggedBytes, LongSupplier nanoTime) {
    /** Begins such work, and returns what it is to run after each of its steps. */
    Runnable begin() {
        long[] logged = {loggedBytes.getAsLong()};
        long[] startNs = {nanoTime.getAsLong()};
        return () -> {
            long before = logged[0];
            logged[0] = loggedBytes.getAsLong();
            if (logged[0] != before) {
                LockSupport.parkNanos(2 * (nanoTime.getAsLong() - startNs[0]));
            }
            startNs[0] = nanoTime.getAsLong();
        };
    }
}
