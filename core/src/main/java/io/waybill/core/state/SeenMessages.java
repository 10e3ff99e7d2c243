package io.waybill.core.state;

import io.waybill.core.message.MessageId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The ids that were accepted, so that a resend is recognised. The producer that sent longest ago is forgotten first.
 */
public final class SeenMessages {

    static final int MAX_PRODUCERS = 32_768;
    /** Each idempotency key is a producer of one message. They are kept apart, or they would crowd out the others. */
    static final int MAX_KEYS = 100_000;

    // In order of last send. Asking does not reorder them, or a replay of the log would forget other producers.
    private final LinkedHashMap<String, SequenceSet> producers = new LinkedHashMap<>();
    private final LinkedHashMap<String, SequenceSet> keys = new LinkedHashMap<>();

    private @Nullable SequenceSet newest;

    public boolean contains(MessageId id) {
        SequenceSet seen = tableOf(id.producer()).get(id.producer());
        return seen != null && seen.contains(id.sequence());
    }

    public void add(MessageId id) {
        if (id.producer().startsWith(MessageId.MINTED_PREFIX)) {
            return;
        }
        Map<String, SequenceSet> table = tableOf(id.producer());
        SequenceSet seen = table.get(id.producer());
        if (seen == null) {
            seen = new SequenceSet();
            if (table.size() >= (MessageId.isKey(id.producer()) ? MAX_KEYS : MAX_PRODUCERS)) {
                table.remove(table.keySet().iterator().next());
            }
        }
        if (seen != newest) {
            table.remove(id.producer());
            table.put(id.producer(), seen);
            newest = seen;
        }
        seen.add(id.sequence());
    }

    void addAll(SeenMessages others) {
        for (Snapshot.ProducerImage image : others.image()) {
            long[] runs = image.runs();
            for (int i = 0; i < runs.length; i += 2) {
                for (long offset = 0; offset <= runs[i + 1] - runs[i]; offset++) {
                    add(new MessageId(image.producer(), runs[i] + offset));
                }
            }
        }
    }

    List<Snapshot.ProducerImage> image() {
        List<Snapshot.ProducerImage> images = new ArrayList<>();
        producers.forEach((producer, seen) -> images.add(new Snapshot.ProducerImage(producer, seen.bounds())));
        keys.forEach((key, seen) -> images.add(new Snapshot.ProducerImage(key, seen.bounds())));
        return images;
    }

    void restore(List<Snapshot.ProducerImage> images) {
        images.forEach(image -> tableOf(image.producer()).put(image.producer(), new SequenceSet(image.runs())));
    }

    private Map<String, SequenceSet> tableOf(String producer) {
        return MessageId.isKey(producer) ? keys : producers;
    }
}
