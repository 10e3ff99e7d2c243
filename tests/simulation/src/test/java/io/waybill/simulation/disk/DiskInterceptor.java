package io.waybill.simulation.disk;

/** Gets between a process and its disk. */
public interface DiskInterceptor {

    enum Operation {
        CREATE,
        OPEN,
        READ,
        WRITE,
        TRUNCATE,
        SYNC,
        RENAME,
        DELETE,
        SYNC_FOLDER
    }

    /** May let other threads run, or end the process by throwing. */
    void before(Operation operation, String file);

    boolean failsThisSync();
}
