package io.waybill.trace.intake;

import io.waybill.trace.history.History;

/** Lets a target search a history without a recorder. */
public final class FixedProgress {
    private FixedProgress() {}

    public static Progress at(History history) {
        Progress progress = new Progress(null);
        progress.publish(history);
        return progress;
    }
}
