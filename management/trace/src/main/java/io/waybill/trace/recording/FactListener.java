package io.waybill.trace.recording;

import io.waybill.trace.fact.Fact;
import java.util.List;

/** Those who want facts as they happen. The trace's thread calls it, and must not be kept waiting. */
public interface FactListener {

    boolean isListening();

    /** Takes over the list. Its facts are already in the published history. */
    void hear(List<Fact> facts);
}
