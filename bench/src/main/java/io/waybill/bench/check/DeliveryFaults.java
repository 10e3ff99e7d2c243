package io.waybill.bench.check;

import java.util.Locale;

/**
 * What went wrong in a run, in messages.
 *
 * @param reordered arrived after a later message of their group
 * @param foreign arrived but were never sent, or not in that form
 */
public record DeliveryFaults(long lost, long duplicated, long reordered, long foreign) {
    public static final DeliveryFaults CLEAN = new DeliveryFaults(0, 0, 0, 0);

    public boolean isClean() {
        return equals(CLEAN);
    }

    public DeliveryFaults plus(DeliveryFaults other) {
        return new DeliveryFaults(
                lost + other.lost, duplicated + other.duplicated, reordered + other.reordered, foreign + other.foreign);
    }

    public DeliveryFaults ignoringOrder() {
        return new DeliveryFaults(lost, duplicated, 0, foreign);
    }

    public String describe() {
        return String.format(
                Locale.ROOT,
                "%,d lost, %,d duplicated, %,d out of order, %,d never sent",
                lost,
                duplicated,
                reordered,
                foreign);
    }
}
