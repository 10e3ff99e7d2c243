package io.waybill.core.state;

import io.waybill.core.message.MessageId;
import io.waybill.core.record.Change;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.record.Reason;
import io.waybill.core.record.Settlement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The transactions that have staged a message or are prepared. Their entries are in the slab, not on the heap. */
public final class OpenTransactions {

    /** What one transaction will place on one backlog. */
    private static final class Part {
        final Entries entries;
        long nextPosition;

        Part(Slab slab, Totals totals) {
            entries = new Entries(slab, totals);
        }
    }

    private static final class Open {
        final Map<Integer, Part> parts = new LinkedHashMap<>();
        final SeenMessages ids = new SeenMessages();

        @Nullable
        Branch branch;
    }

    private final Slab slab;
    private final Backlogs backlogs;
    private final Map<Long, Open> byId = new LinkedHashMap<>();
    private final Totals totals = new Totals();

    OpenTransactions(Slab slab, Backlogs backlogs) {
        this.slab = slab;
        this.backlogs = backlogs;
    }

    /** The size of the staged entries whose bodies are in the log. */
    long diskBytes() {
        return totals.diskBytes();
    }

    public boolean hasStaged(long transaction, MessageId id, @Nullable String user) {
        Open open = byId.get(transaction);
        return open != null && open.ids.contains(id, user);
    }

    /** What it takes to recognise a resend within that transaction. */
    public long heapBytesOfIds(long transaction) {
        Open open = byId.get(transaction);
        return open == null ? 0 : open.ids.heapBytes();
    }

    /** Oldest first. */
    public List<Branch> prepared() {
        return byId.values().stream()
                .map(open -> open.branch)
                .filter(Objects::nonNull)
                .toList();
    }

    public @Nullable Branch branch(long transaction) {
        Open open = byId.get(transaction);
        return open == null ? null : open.branch;
    }

    /** The prepared transaction that is to settle that entry. It searches, so it is for operators' questions. */
    public @Nullable Branch settling(int backlog, long position) {
        for (Branch branch : prepared()) {
            for (Settlement settlement : branch.settlements()) {
                EntryRefs refs = settlement.entries();
                if (refs.backlog() == backlog && Arrays.stream(refs.positions()).anyMatch(at -> at == position)) {
                    return branch;
                }
            }
        }
        return null;
    }

    /** How many messages the transaction will place on each backlog. */
    public Map<Backlog, Long> stagedBy(long transaction) {
        Map<Backlog, Long> counts = new LinkedHashMap<>();
        Open open = byId.get(transaction);
        if (open != null) {
            open.parts.forEach((id, part) -> {
                Backlog backlog = backlogs.find(id);
                if (backlog != null) {
                    counts.put(backlog, part.nextPosition);
                }
            });
        }
        return counts;
    }

    /** What all of them have staged. */
    public List<Entries> staged() {
        return byId.values().stream()
                .flatMap(open -> open.parts.values().stream())
                .map(part -> part.entries)
                .toList();
    }

    /** The backlogs that a transaction will place this message on, each with that transaction. */
    public Map<Backlog, Long> stagedFor(long message) {
        Map<Backlog, Long> found = new LinkedHashMap<>();
        byId.forEach((transaction, open) -> open.parts.forEach((id, part) -> {
            Backlog backlog = backlogs.find(id);
            if (backlog != null) {
                part.entries.find(message, position -> found.put(backlog, transaction));
            }
        }));
        return found;
    }

    void stage(Change.Stored stored, Entry entry) {
        MessageId id = stored.seenAs();
        if (id != null) {
            open(stored.transaction()).ids.add(id, stored.seenFrom());
        }
        for (int backlog : stored.backlogs()) {
            stage(stored.transaction(), backlog, entry);
        }
    }

    void stage(long transaction, int backlog, Entry entry) {
        Part part = open(transaction).parts.computeIfAbsent(backlog, unused -> new Part(slab, totals));
        part.entries.put(part.nextPosition++, entry);
    }

    void prepare(Branch branch) {
        open(branch.transaction()).branch = branch;
    }

    /** One that has staged more than {@code maxOneByOne} entries shares its pages with its backlogs. */
    void commit(long transaction, SeenMessages seen, int maxOneByOne) {
        Open open = byId.remove(transaction);
        if (open == null) {
            return;
        }
        seen.addAll(open.ids);
        long staged = 0;
        for (Part part : open.parts.values()) {
            staged += part.entries.count();
        }
        boolean oneByOne = staged <= maxOneByOne;
        open.parts.forEach((id, part) -> {
            // A subscription can end between a transaction's send and its commit.
            Backlog backlog = backlogs.find(id);
            if (backlog != null) {
                while (!oneByOne && !part.entries.areAllOnDisk()) {
                    backlog.add(take(part, part.entries.firstFrom(0)));
                }
                backlog.addAll(part.entries, oneByOne);
            }
            part.entries.clear();
        });
    }

    void rollBack(long transaction) {
        Open open = byId.remove(transaction);
        if (open != null) {
            open.parts.forEach((id, part) -> {
                turnAway(id, Reason.ROLLED_BACK, part.entries.count());
                part.entries.clear();
            });
        }
    }

    /** Rolls back all that is not prepared, and takes from the rest what died with the last process. */
    void restart() {
        for (Map.Entry<Long, Open> each : List.copyOf(byId.entrySet())) {
            Open open = each.getValue();
            Branch branch = open.branch == null ? null : open.branch.with(durable(open.branch.settlements()));
            if (branch == null) {
                rollBack(each.getKey());
                continue;
            }
            open.branch = branch;
            open.parts.forEach((id, part) -> part.entries.forEachNotDurable(position -> {
                take(part, position);
                turnAway(id, Reason.LOST_ON_RESTART, 1);
            }));
        }
    }

    private List<Settlement> durable(List<Settlement> settlements) {
        List<Settlement> kept = new ArrayList<>();
        for (Settlement settlement : settlements) {
            EntryRefs refs = settlement.entries();
            Entries entries = backlogs.get(refs.backlog()).entries();
            int[] durable = IntStream.range(0, refs.count())
                    .filter(i -> entries.has(refs.positions()[i], Entry.DURABLE))
                    .toArray();
            if (durable.length > 0) {
                long[] positions = IntStream.of(durable)
                        .mapToLong(i -> refs.positions()[i])
                        .toArray();
                long[] messages =
                        IntStream.of(durable).mapToLong(i -> refs.messages()[i]).toArray();
                kept.add(new Settlement(settlement.reason(), new EntryRefs(refs.backlog(), positions, messages)));
            }
        }
        return kept;
    }

    private void turnAway(int backlogId, Reason reason, long count) {
        Backlog backlog = backlogs.find(backlogId);
        if (backlog != null) {
            backlog.turnAway(reason, count);
        }
    }

    private static Entry take(Part part, long position) {
        Entry entry = part.entries.get(position);
        part.entries.remove(position, entry);
        return entry;
    }

    List<Snapshot.TransactionImage> image() {
        return byId.entrySet().stream()
                .map(each -> new Snapshot.TransactionImage(
                        each.getKey(), each.getValue().ids.image(), each.getValue().branch))
                .toList();
    }

    void freeze(List<Snapshot.Section> into) {
        byId.forEach((transaction, open) -> open.parts.forEach(
                (backlog, part) -> into.add(new Snapshot.Section(transaction, backlog, part.entries.freeze()))));
    }

    void restore(Snapshot.TransactionImage image) {
        Open open = open(image.id());
        open.ids.restore(image.ids());
        open.branch = image.branch();
    }

    private Open open(long transaction) {
        return byId.computeIfAbsent(transaction, unused -> new Open());
    }
}
