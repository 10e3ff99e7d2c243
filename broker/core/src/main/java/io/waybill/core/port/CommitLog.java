package io.waybill.core.port;

import io.waybill.core.record.LogRecord;
import java.util.List;

/** Makes records durable, in order. A log that cannot do so stops the broker; it never reports a gap. */
public interface CommitLog {

    /** Takes over the batch. {@code committed} runs on the engine's thread, and may do so before this returns. */
    void append(List<LogRecord> batch, Runnable committed);
}
