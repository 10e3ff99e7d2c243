package io.waybill.core.engine;

import io.waybill.core.record.Attempts;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.core.record.Settlement;
import io.waybill.core.state.Tie;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The open business with one other broker. Each loan there has a receipt here and the other way round, so after any cut
 * or crash the two can agree on which of them has a message.
 */
public final class Account {

    private final Engine engine;
    private final String id;
    private final Map<Long, Loan> loans = new LinkedHashMap<>();
    private @Nullable Consumer<Receipt> done;

    Account(Engine engine, String id) {
        this.engine = engine;
        this.id = id;
    }

    /** Oldest first. */
    public Collection<Loan> loans() {
        return Collections.unmodifiableCollection(loans.values());
    }

    public @Nullable Loan loan(long number) {
        return loans.get(number);
    }

    /** The other broker keeps them, or has had them consumed. */
    public void settle(List<Loan> settled) {
        Map<Dispatcher, List<Loan>> byQueue = new LinkedHashMap<>();
        for (Loan loan : settled) {
            if (loans.remove(loan.number(), loan)) {
                byQueue.computeIfAbsent(loan.reservation.dispatcher, unused -> new ArrayList<>())
                        .add(loan);
            }
        }
        byQueue.forEach((queue, its) -> {
            long[] positions =
                    its.stream().mapToLong(loan -> loan.tie.position()).toArray();
            engine.journal.write(LogRecord.BROKER, Reason.FORWARDED, new Change.Settled(queue.refs(positions)));
            its.forEach(Loan::end);
        });
    }

    /** They regain their places. {@code deliveries} says how often the other broker's consumers may have seen each. */
    public void giveBack(List<Loan> returned, ToIntFunction<Loan> deliveries) {
        List<Loan> inOrder = new ArrayList<>(returned);
        inOrder.sort(Comparator.comparingLong(loan -> loan.tie.position()));
        for (Loan loan : inOrder) {
            if (loans.remove(loan.number(), loan)) {
                Attempts attempts = loan.reservation.attempts().deliveredAtLeast(deliveries.applyAsInt(loan));
                loan.reservation.recordReturn(LogRecord.BROKER, Reason.FORWARDED, attempts);
                loan.end();
            }
        }
    }

    /** Oldest first. */
    public Collection<Receipt> receipts() {
        return engine.state.receipts().of(id).stream()
                .map(tie -> new Receipt(engine, tie))
                .toList();
    }

    public @Nullable Receipt receipt(long number) {
        Tie tie = engine.state.receipts().find(id, number);
        return tie == null ? null : new Receipt(engine, tie);
    }

    /** A message that is still held stays, as any other. */
    public void forget(List<Receipt> receipts) {
        end(receipts, List.of());
    }

    /** Their messages, none of which may be out, leave with them, because the lender takes them back. */
    public void surrender(List<Receipt> receipts) {
        if (receipts.stream().anyMatch(Receipt::isOut)) {
            throw new IllegalStateException("a message that is out cannot be surrendered");
        }
        end(
                receipts,
                receipts.stream()
                        .map(Receipt::entry)
                        .filter(Objects::nonNull)
                        .map(entry -> new Settlement(Reason.FORWARDED, entry))
                        .toList());
    }

    /** Hears of each receipt whose message has just left its queue. It must not call the engine. */
    public void onDone(@Nullable Consumer<Receipt> listener) {
        done = listener;
    }

    private void end(List<Receipt> receipts, List<Settlement> surrendered) {
        if (!receipts.isEmpty()) {
            long[] numbers = receipts.stream().mapToLong(Receipt::number).toArray();
            engine.journal.write(
                    LogRecord.BROKER, Reason.REQUESTED, new Change.ReceiptsEnded(id, numbers, surrendered));
        }
    }

    Loan open(Tie tie, Reservation reservation) {
        Loan loan = new Loan(tie, reservation);
        loans.put(loan.number(), loan);
        return loan;
    }

    void left(Tie receipt) {
        if (done != null) {
            done.accept(new Receipt(engine, receipt));
        }
    }
}
