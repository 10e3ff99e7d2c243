package io.waybill.core.state;

import io.waybill.core.record.Reason;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One backlog's counts. What arrived always equals what it holds plus what left. */
public final class Ledger {

    private static final Reason[] REASONS = Reason.values();

    /** How many left for one reason, either for good or for a dead-letter queue. */
    public record Line(Reason reason, boolean deadLettered, long count) {}

    private static final long[] NONE = {};

    private long arrived;

    /** Pairs of a line's index and its count, by index. Few reasons ever occur, and there can be very many ledgers. */
    private long[] left = NONE;

    public static Ledger sumOf(List<Ledger> ledgers) {
        Ledger sum = new Ledger();
        ledgers.forEach(ledger -> sum.add(ledger.arrived, ledger.lines()));
        return sum;
    }

    public long arrived() {
        return arrived;
    }

    public List<Line> lines() {
        List<Line> lines = new ArrayList<>();
        for (int i = 0; i < left.length; i += 2) {
            if (left[i + 1] != 0) {
                lines.add(new Line(REASONS[(int) left[i] / 2], left[i] % 2 == 1, left[i + 1]));
            }
        }
        return lines;
    }

    /** Its lines as if that many more had left for that reason. */
    public List<Line> linesWith(Reason reason, long more) {
        Ledger then = sumOf(List.of(this));
        then.countDepartures(reason, false, more);
        return then.lines();
    }

    void add(long moreArrived, List<Line> moreLeft) {
        countArrivals(moreArrived);
        moreLeft.forEach(line -> countDepartures(line.reason(), line.deadLettered(), line.count()));
    }

    void countTurnedAway(Reason reason) {
        countTurnedAway(reason, 1);
    }

    void countTurnedAway(Reason reason, long count) {
        countArrivals(count);
        countDepartures(reason, false, count);
    }

    void countArrivals(long count) {
        arrived += count;
    }

    @SuppressWarnings("EnumOrdinal") // The index never leaves this object.
    void countDepartures(Reason reason, boolean deadLettered, long count) {
        int index = 2 * reason.ordinal() + (deadLettered ? 1 : 0);
        int at = 0;
        while (at < left.length && left[at] < index) {
            at += 2;
        }
        if (at == left.length || left[at] != index) {
            long[] grown = Arrays.copyOf(left, left.length + 2);
            System.arraycopy(left, at, grown, at + 2, left.length - at);
            grown[at] = index;
            grown[at + 1] = 0;
            left = grown;
        }
        left[at + 1] += count;
    }
}
