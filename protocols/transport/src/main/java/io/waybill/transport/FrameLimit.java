package io.waybill.transport;

/** Keeps one client's message from exhausting a small heap. */
public final class FrameLimit {

    /** A message is on the heap more than once on its way to the disk and back, and the broker needs the rest. */
    private static final int FRAMES_PER_HEAP = 4;

    private FrameLimit() {}

    /** That limit, or a lower one if this JVM could not carry such a frame. */
    public static int fittedToHeap(int maxBytes) {
        return (int) Math.min(maxBytes, Runtime.getRuntime().maxMemory() / FRAMES_PER_HEAP);
    }
}
