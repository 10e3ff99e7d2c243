package io.waybill.trace.recording;

import io.waybill.trace.history.HistorySnapshot;

/** Lets a target search a history without a recorder. */
public final class FixedProgress {
    private FixedProgress() {}

    public static RecordingProgress at(HistorySnapshot history) {
        RecordingProgress progress = new RecordingProgress(null);
        progress.publish(history);
        return progress;
    }
}
