package io.waybill.core.engine.api;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;

/**
 * Long work that visits many things in order, a few in each step. The broker goes on between steps, so a visitor must
 * expect its item to be gone by then. What a visitor adds to the walk comes next, before all that was added earlier.
 */
public final class Walk {

    /** The engine's work budget. */
    public interface Pace {
        /** Calls the step, the first time at once, until it returns 0. Anything else is the units of work it has done. */
        void drive(IntSupplier step);

        /** All that has been charged so far, which a visit can add to. */
        long spent();
    }

    private static final int UNITS_PER_STEP = 256;
    private static final int UNITS_PER_VISIT = 8;
    private static final int UNITS_PER_BATCHED_ITEM = 2;
    private static final int BATCH = UNITS_PER_STEP / UNITS_PER_BATCHED_ITEM;

    private final Pace pace;
    private final Consumer<Runnable> owner;
    private final ArrayDeque<Stage> stages = new ArrayDeque<>();
    private final ArrayDeque<Stage> added = new ArrayDeque<>();
    private int units;

    /** The owner runs each step at once. The walk ends if it does not, or if it catches what the step throws. */
    public Walk(Pace pace, Consumer<Runnable> owner) {
        this.pace = pace;
        this.owner = owner;
    }

    /** Visits those that the collection has now. */
    public <T> Walk each(Collection<T> items, Consumer<? super T> visitor) {
        List<T> copy = List.copyOf(items);
        return times(copy.size(), index -> visitor.accept(copy.get(index)));
    }

    /** Visits each index below the count. */
    public Walk times(int count, IntConsumer visitor) {
        return add(count, 1, UNITS_PER_VISIT, (from, until) -> visitor.accept(from));
    }

    /** For cheap work that gains from being done together, as when one record names many entries. */
    public <T> Walk inBatches(Collection<T> items, Consumer<List<T>> visitor) {
        List<T> copy = List.copyOf(items);
        return add(
                copy.size(), BATCH, UNITS_PER_BATCHED_ITEM, (from, until) -> visitor.accept(copy.subList(from, until)));
    }

    public Walk inBatches(long[] numbers, Consumer<long[]> visitor) {
        return add(
                numbers.length,
                BATCH,
                UNITS_PER_BATCHED_ITEM,
                (from, until) -> visitor.accept(Arrays.copyOfRange(numbers, from, until)));
    }

    public Walk then(Runnable action) {
        return add(1, 1, 1, (from, until) -> action.run());
    }

    /** A short walk is over when this returns. */
    public void start() {
        pace.drive(() -> {
            units = 0;
            owner.accept(this::step);
            return units;
        });
    }

    private Walk add(int count, int batch, int unitsEach, RangeVisitor visitor) {
        if (count > 0) {
            added.addLast(new Stage(count, batch, unitsEach, visitor));
        }
        return this;
    }

    private void step() {
        int done = 0;
        long spentBefore = pace.spent();
        while (done + pace.spent() - spentBefore < UNITS_PER_STEP && !(stages.isEmpty() && added.isEmpty())) {
            while (!added.isEmpty()) {
                stages.addFirst(added.removeLast());
            }
            done += stages.getFirst().advance();
        }
        units = done;
    }

    private interface RangeVisitor {
        void visit(int from, int until);
    }

    private final class Stage {
        private final int count;
        private final int batch;
        private final int unitsEach;
        private final RangeVisitor visitor;
        private int next;

        Stage(int count, int batch, int unitsEach, RangeVisitor visitor) {
            this.count = count;
            this.batch = batch;
            this.unitsEach = unitsEach;
            this.visitor = visitor;
        }

        /** Returns the units of work that it has done. */
        int advance() {
            int from = next;
            next = Math.min(count, from + batch);
            if (next == count) {
                stages.removeFirst();
            }
            visitor.visit(from, next);
            return (next - from) * unitsEach;
        }
    }
}
