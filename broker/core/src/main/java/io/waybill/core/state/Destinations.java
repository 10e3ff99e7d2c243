package io.waybill.core.state;

import io.waybill.core.message.Destination;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What belongs to a destination rather than to a backlog: its switches, and for a topic the ledger of its past. */
public final class Destinations {

    /** Further topics work, but keep no ledger beyond those of their subscriptions. */
    static final int MAX_TOPICS = 100_000;

    /** With its ledger, and the engine's meter. */
    private static final int TOPIC_BYTES = 512;

    private static final class Details {
        final Ledger past = new Ledger();
        boolean sendPaused;
        boolean receivePaused;
    }

    private final Map<Destination, Details> known = new LinkedHashMap<>();
    private int paused;
    private long heapBytes;
    private long maxHeapBytes = Long.MAX_VALUE;

    long heapBytes() {
        return heapBytes;
    }

    /** Call it before any record is applied, so that a replay keeps no more topics than the engine did. */
    public void limitHeapTo(long bytes) {
        maxHeapBytes = bytes;
    }

    public boolean isSendPaused(Destination destination) {
        Details details = paused == 0 ? null : known.get(destination);
        return details != null && details.sendPaused;
    }

    public boolean isReceivePaused(Destination destination) {
        Details details = paused == 0 ? null : known.get(destination);
        return details != null && details.receivePaused;
    }

    public boolean isKnown(Destination destination) {
        return known.containsKey(destination);
    }

    public List<Destination> topics() {
        return known.keySet().stream().filter(Destination::isTopic).toList();
    }

    /** What a topic turned away, and what its subscriptions that have ended took in. */
    public @Nullable Ledger past(Destination topic) {
        Details details = known.get(topic);
        return details == null ? null : details.past;
    }

    /** Whether one more topic can be known. */
    public boolean hasRoom() {
        return known.size() < MAX_TOPICS && heapBytes < maxHeapBytes;
    }

    void noteTopic(Destination topic) {
        if (topic.kind() == Destination.Kind.TOPIC && hasRoom() && !topic.isComposite() && !topic.hasWildcard()) {
            details(topic);
        }
    }

    void setSwitches(Destination destination, boolean sendPaused, boolean receivePaused) {
        Details details = details(destination);
        paused += (sendPaused || receivePaused ? 1 : 0) - (details.sendPaused || details.receivePaused ? 1 : 0);
        details.sendPaused = sendPaused;
        details.receivePaused = receivePaused;
    }

    void forget(Destination destination) {
        setSwitches(destination, false, false);
        known.remove(destination);
        heapBytes -= heapBytesOf(destination);
    }

    List<Snapshot.DestinationImage> image() {
        return known.entrySet().stream()
                .map(each -> {
                    Details details = each.getValue();
                    return new Snapshot.DestinationImage(
                            each.getKey(),
                            details.sendPaused,
                            details.receivePaused,
                            details.past.arrived(),
                            details.past.lines());
                })
                .toList();
    }

    void restore(Snapshot.DestinationImage image) {
        setSwitches(image.destination(), image.sendPaused(), image.receivePaused());
        details(image.destination()).past.add(image.arrived(), image.left());
    }

    private Details details(Destination destination) {
        return known.computeIfAbsent(destination, unused -> {
            heapBytes += heapBytesOf(destination);
            return new Details();
        });
    }

    private static long heapBytesOf(Destination destination) {
        return TOPIC_BYTES + 2L * destination.name().length();
    }
}
