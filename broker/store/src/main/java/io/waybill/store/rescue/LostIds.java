package io.waybill.store.rescue;

import com.carrotsearch.hppc.LongArrayList;
import io.waybill.core.message.MessageId;
import io.waybill.core.record.Change;
import io.waybill.core.state.SeenMessages;
import io.waybill.core.state.Snapshot.ProducerImage;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Takes the ids of lost messages out of those that the broker has seen, or it would confirm a resend and drop it. If
 * one of them is unknown, only the ids that a readable record vouches for stay: a duplicate does less harm than a loss.
 */
final class LostIds {

    private final ReadableLog log;
    private final Map<String, NavigableSet<Long>> known = new HashMap<>();
    private boolean someUnknown;

    /** By producer and in order, the numbers that readable records have. */
    private @Nullable Map<String, long[]> readable;

    LostIds(ReadableLog log) {
        this.log = log;
    }

    /** The trace does not say whose id it was, so it is forgotten for every user. */
    void add(MessageId id) {
        known.computeIfAbsent(id.producer(), producer -> new TreeSet<>()).add(id.sequence());
    }

    void noteUnknown() {
        someUnknown = true;
    }

    boolean areSomeUnknown() {
        return someUnknown;
    }

    List<ProducerImage> removeFrom(List<ProducerImage> seen) throws IOException {
        Map<String, long[]> vouched = someUnknown ? readable() : null;
        return seen.stream()
                .map(it ->
                        vouched == null ? withoutKnown(it) : only(it, vouched.getOrDefault(it.producer(), new long[0])))
                .filter(it -> it.runs().length > 0)
                .toList();
    }

    private Map<String, long[]> readable() throws IOException {
        if (readable == null) {
            Map<String, LongArrayList> numbers = new HashMap<>();
            log.forEach(1, log.until(), record -> {
                if (record.change() instanceof Change.Stored stored && stored.seenAs() != null) {
                    MessageId id = stored.seenAs();
                    numbers.computeIfAbsent(
                                    SeenMessages.nameOf(id.producer(), stored.seenFrom()), name -> new LongArrayList(1))
                            .add(id.sequence());
                }
            });
            Map<String, long[]> sorted = new HashMap<>();
            numbers.forEach((producer, its) -> sorted.put(
                    producer, Arrays.stream(its.toArray()).sorted().distinct().toArray()));
            readable = sorted;
        }
        return readable;
    }

    private static ProducerImage only(ProducerImage producer, long[] numbers) {
        long[] seen = producer.runs();
        LongArrayList runs = new LongArrayList();
        int run = 0;
        for (long number : numbers) {
            while (run < seen.length && seen[run + 1] < number) {
                run += 2;
            }
            if (run < seen.length && seen[run] <= number) {
                if (!runs.isEmpty() && runs.get(runs.size() - 1) == number - 1) {
                    runs.set(runs.size() - 1, number);
                } else {
                    runs.add(number, number);
                }
            }
        }
        return new ProducerImage(producer.producer(), runs.toArray());
    }

    private ProducerImage withoutKnown(ProducerImage producer) {
        NavigableSet<Long> gone = known.getOrDefault(SeenMessages.producerIn(producer.producer()), new TreeSet<>());
        LongArrayList runs = new LongArrayList();
        for (int i = 0; i < producer.runs().length; i += 2) {
            long from = producer.runs()[i];
            long to = producer.runs()[i + 1];
            for (long hole : gone.subSet(from, true, to, true)) {
                if (hole > from) {
                    runs.add(from, hole - 1);
                }
                from = hole + 1;
            }
            if (!gone.contains(to)) {
                runs.add(from, to);
            }
        }
        return new ProducerImage(producer.producer(), runs.toArray());
    }
}
