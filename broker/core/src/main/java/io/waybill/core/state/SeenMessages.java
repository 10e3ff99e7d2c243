package io.waybill.core.state;

import io.waybill.core.message.MessageId;
import java.util.ArrayList;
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

    /** In a checkpoint it stands between a producer and its user. No login has it in its name. */
    private static final char BEFORE_USER = '\0';

    private record Sender(String producer, @Nullable String user) {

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
        SequenceSet seen = tableOf(id.producer()).get(new Sender(id.producer(), user));
        return seen != null && seen.contains(id.sequence());
    }

    public void add(MessageId id, @Nullable String user) {
        if (!id.producer().startsWith(MessageId.MINTED_PREFIX)) {
            numbersOf(new Sender(id.producer(), user)).add(id.sequence());
        }
    }

    /** Makes it the one that sent last. */
    private SequenceSet numbersOf(Sender sender) {
        Map<Sender, SequenceSet> table = tableOf(sender.producer);
        SequenceSet seen = table.get(sender);
        if (seen == null) {
            seen = new SequenceSet();
            if (table.size() >= (MessageId.isKey(sender.producer) ? MAX_KEYS : MAX_PRODUCERS)) {
                table.remove(table.keySet().iterator().next());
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
        long[] runs = numbers.bounds();
        for (int i = 0; i < runs.length; i += 2) {
            for (long offset = 0; offset <= runs[i + 1] - runs[i]; offset++) {
                seen.add(runs[i] + offset);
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
            tableOf(image.producer()).put(Sender.parse(image.producer()), new SequenceSet(image.runs()));
        }
    }

    private Map<Sender, SequenceSet> tableOf(String producer) {
        return MessageId.isKey(producer) ? keys : producers;
    }
}
