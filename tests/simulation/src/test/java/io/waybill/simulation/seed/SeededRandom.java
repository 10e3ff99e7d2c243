package io.waybill.simulation.seed;

import java.util.List;
import java.util.SplittableRandom;

/** Choices that follow from a seed. */
public final class SeededRandom {

    /** Odds for something that is switched off. */
    public static final int NEVER = 0;

    private final SplittableRandom random;

    public SeededRandom(long seed) {
        this.random = new SplittableRandom(seed);
    }

    public boolean oneIn(int odds) {
        return odds != NEVER && random.nextInt(odds) == 0;
    }

    public int below(int bound) {
        return random.nextInt(bound);
    }

    /** Both ends are included. */
    public int between(int lowest, int highest) {
        return random.nextInt(lowest, highest + 1);
    }

    public int anyInt() {
        return random.nextInt();
    }

    public <T> T pick(List<T> options) {
        return options.get(below(options.size()));
    }

    public int among(int... options) {
        return options[below(options.length)];
    }
}
