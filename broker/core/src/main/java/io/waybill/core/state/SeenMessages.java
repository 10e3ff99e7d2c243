package io.waybill.core.state;

import io.waybill.core.message.MessageId;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The ids that were accepted, so that a resend is recognised. The producer that sent longest ago is forgotten first.
 *
 * <p>A sender chooses its ids, so each user has its own. Otherwise one could have another's messages dropped.
 */
public final class SeenMessages {

    static final int MAX_PRODUCERS = 32_768;
    /** Each idempotency key is a producer of one message. They are kept apart, or they would crowd out the others. */
    static final int MAX_KEYS = 100_000;

    /** Over all producers. */
    static final int MAX_RUNS = 500_000;

    /** A longer producer is known by its digest. */
    private static final int MAX_PRODUCER_CHARS = 160;

    private static final int PRODUCER_BYTES = 320;

    /** In a checkpoint it stands between a producer and its user. No login has it in its name. */
    private static final char BEFORE_USER = '\0';

    private record Sender(String producer, @Nullable String user) {

        Sender {
            producer = producer.length() <= MAX_PRODUCER_CHARS ? producer : MessageId.digestOf(producer);
        }

        static Sender parse(String text) {
            int end = text.lastIndexOf(BEFORE_USER);
            return end < 0 ? new Sender(text, null) : new Sender(text.substring(0, end), text.substring(end + 1));
        }

        String text() {
            return user == null ? producer : producer + BEFORE_USER + user;
        }

        // Written out, since every send asks and the generated ones are slow until they are compiled.
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Sender that && producer.equals(that.producer) && Objects.equals(user, that.user);
        }

        @Override
        public int hashCode() {
            return producer.hashCode() ^ Objects.hashCode(user);
        }
    }

    // In order of last send. Asking does not reorder them, or a replay of the log would forget other producers.
    private final LinkedHashMap<Sender, SequenceSet> producers = new LinkedHashMap<>();
    private final LinkedHashMap<Sender, SequenceSet> keys = new LinkedHashMap<>();

    private @Nullable SequenceSet newest;
    private int runs;

    /** What a checkpoint calls this user's producer. */
    public static String nameOf(String producer, @Nullable String user) {
        return new Sender(producer, user).text();
    }

    /** The reverse of {@link #nameOf}, without the user. */
    public static String producerIn(String name) {
        return Sender.parse(name).producer;
    }

    /** An id without a user counts for all. The first release's checkpoints have only such, and no user can add one. */
    public boolean contains(MessageId id, @Nullable String user) {
        return wasSentBy(user, id) || (user != null && wasSentBy(null, id));
    }

    private boolean wasSentBy(@Nullable String user, MessageId id) {
        var sender = new Sender(id.producer(), user);
        SequenceSet seen = tableOf(sender.producer).get(sender);
        return seen != null && seen.contains(id.sequence());
    }

    long heapBytes() {
        return (long) PRODUCER_BYTES * (producers.size() + keys.size()) + 2L * Long.BYTES * runs;
    }

    public void add(MessageId id, @Nullable String user) {
        if (!id.producer().startsWith(MessageId.MINTED_PREFIX)) {
            add(numbersOf(new Sender(id.producer(), user)), id.sequence());
        }
    }

    private void add(SequenceSet seen, long number) {
        int before = seen.runs();
        seen.add(number);
        runs += seen.runs() - before;
        while (runs > MAX_RUNS) {
            forgetOldest(producers.size() > 1 ? producers : keys);
        }
    }

    private void forgetOldest(Map<Sender, SequenceSet> table) {
        Iterator<SequenceSet> oldestFirst = table.values().iterator();
        runs -= oldestFirst.next().runs();
        oldestFirst.remove();
    }

    /** Makes it the one that sent last. */
    private SequenceSet numbersOf(Sender sender) {
        Map<Sender, SequenceSet> table = tableOf(sender.producer);
        SequenceSet seen = table.get(sender);
        if (seen == null) {
            seen = new SequenceSet();
            if (table.size() >= (MessageId.isKey(sender.producer) ? MAX_KEYS : MAX_PRODUCERS)) {
                forgetOldest(table);
            }
        }
        if (seen != newest) {
            table.remove(sender);
            table.put(sender, seen);
            newest = seen;
        }
        return seen;
    }

    void addAll(SeenMessages others) {
        others.producers.forEach(this::addAll);
        others.keys.forEach(this::addAll);
    }

    private void addAll(Sender sender, SequenceSet numbers) {
        SequenceSet seen = numbersOf(sender);
        long[] bounds = numbers.bounds();
        for (int i = 0; i < bounds.length; i += 2) {
            for (long offset = 0; offset <= bounds[i + 1] - bounds[i]; offset++) {
                add(seen, bounds[i] + offset);
            }
        }
    }

    List<Snapshot.ProducerImage> image() {
        List<Snapshot.ProducerImage> images = new ArrayList<>();
        producers.forEach((sender, seen) -> images.add(new Snapshot.ProducerImage(sender.text(), seen.bounds())));
        keys.forEach((sender, seen) -> images.add(new Snapshot.ProducerImage(sender.text(), seen.bounds())));
        return images;
    }

    void restore(List<Snapshot.ProducerImage> images) {
        for (Snapshot.ProducerImage image : images) {
            Sender sender = Sender.parse(image.producer());
            tableOf(sender.producer).put(sender, new SequenceSet(image.runs()));
            runs += image.runs().length / 2;
        }
    }

    private Map<Sender, SequenceSet> tableOf(String producer) {
        return MessageId.isKey(producer) ? keys : producers;
    }
}
