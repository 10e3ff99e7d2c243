package io.waybill.core.state;

import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The loans, or the receipts, of all accounts. A loan ends when its entry leaves or waits again. A receipt outlives its
 * entry, so that the lender can always learn whether its message got here.
 */
public final class Ties {

    private record Place(int backlog, long position) {}

    private final Map<String, Map<Long, Tie>> byAccount = new LinkedHashMap<>();
    private final Map<Place, Tie> byEntry = new HashMap<>();
    private Consumer<Tie> untied = tie -> {};

    public Set<String> accounts() {
        return Collections.unmodifiableSet(byAccount.keySet());
    }

    /** Oldest first. */
    public Collection<Tie> of(String account) {
        return Collections.unmodifiableCollection(
                byAccount.getOrDefault(account, Map.of()).values());
    }

    public @Nullable Tie find(String account, long number) {
        return byAccount.getOrDefault(account, Map.of()).get(number);
    }

    public @Nullable Tie at(int backlog, long position) {
        return byEntry.isEmpty() ? null : byEntry.get(new Place(backlog, position));
    }

    /** The observer hears of each tie that loses its entry. */
    public void observe(Consumer<Tie> observer) {
        untied = observer;
    }

    void add(Tie tie) {
        remove(tie.account(), tie.number());
        byAccount
                .computeIfAbsent(tie.account(), unused -> new LinkedHashMap<>())
                .put(tie.number(), tie);
        if (tie.hasEntry()) {
            byEntry.put(new Place(tie.backlog(), tie.position()), tie);
        }
    }

    void remove(String account, long number) {
        Map<Long, Tie> ties = byAccount.get(account);
        Tie tie = ties == null ? null : ties.remove(number);
        if (ties != null && tie != null) {
            byEntry.remove(new Place(tie.backlog(), tie.position()));
            if (ties.isEmpty()) {
                byAccount.remove(account);
            }
        }
    }

    void untie(int backlog, long position) {
        Tie tie = at(backlog, position);
        if (tie == null) {
            return;
        }
        if (tie.kind() == Tie.Kind.LOAN) {
            remove(tie.account(), tie.number());
        } else {
            byEntry.remove(new Place(backlog, position));
            Objects.requireNonNull(byAccount.get(tie.account())).put(tie.number(), tie.withoutEntry());
        }
        untied.accept(tie);
    }

    Stream<Tie> all() {
        return byAccount.values().stream().flatMap(ties -> ties.values().stream());
    }
}
