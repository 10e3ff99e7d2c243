package io.waybill.core.state;

import io.waybill.core.message.MessageId;
import java.util.LinkedHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ids that were accepted, so that a resend is recognised. The producer that sent longest ago is forgotten first. */
public final class SeenMessages {

    static final int MAX_PRODUCERS = 32_768;

    /** In order of last send. Asking does not reorder it, or a replay of the log would forget other producers. */
    private final LinkedHashMap<String, SequenceSet> producers = new LinkedHashMap<>();

    private @Nullable SequenceSet newest;

    public boolean contains(MessageId id) {
        SequenceSet seen = producers.get(id.producer());
        return seen != null && seen.contains(id.sequence());
    }

    public void add(MessageId id) {
        SequenceSet seen = producers.get(id.producer());
        if (seen == null) {
            seen = new SequenceSet();
            if (producers.size() == MAX_PRODUCERS) {
                producers.remove(producers.keySet().iterator().next());
            }
        }
        if (seen != newest) {
            producers.remove(id.producer());
            producers.put(id.producer(), seen);
            newest = seen;
        }
        seen.add(id.sequence());
    }

    List<Snapshot.ProducerImage> image() {
        return producers.entrySet().stream()
                .map(producer -> new Snapshot.ProducerImage(
                        producer.getKey(), producer.getValue().bounds()))
                .toList();
    }

    void restore(List<Snapshot.ProducerImage> images) {
        images.forEach(image -> producers.put(image.producer(), new SequenceSet(image.runs())));
    }
}
