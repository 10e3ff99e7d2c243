package io.waybill.core.engine.session;

import io.waybill.core.engine.runtime.Outbox;
import io.waybill.core.record.Attempts;
import io.waybill.core.state.Entry;

/** Whether one subscriber can take another message: its prefetch, its pull, its socket, and suspects that go alone. */
public final class ConsumerCredit {

    /** Nothing more is dispatched to a subscriber that has this many unsettled, whatever its prefetch. */
    static final int MAX_HELD = 500_000;

    /** What keeps it from taking another message. */
    public enum Obstacle {
        NONE,
        NOT_PULLING,
        FULL,
        SOCKET_BEHIND,
        ISOLATING
    }

    private final Outbox outbox;
    private final Pull pull;
    private final PoisonMessageDetector suspects;
    private final boolean isolatesSuspects;
    private int prefetch;
    private int held;
    private int usingPrefetch;

    ConsumerCredit(int prefetch, Outbox outbox, Pull pull, PoisonMessageDetector suspects, boolean isolatesSuspects) {
        this.prefetch = prefetch;
        this.outbox = outbox;
        this.pull = pull;
        this.suspects = suspects;
        this.isolatesSuspects = isolatesSuspects;
    }

    /** Whether it can take an entry with this history now. If a timer or a socket is in the way, that will wake it. */
    boolean accepts(Attempts next) {
        Obstacle obstacle = obstacle(next);
        if (obstacle == Obstacle.ISOLATING) {
            suspects.heldUp(next);
        }
        return obstacle == Obstacle.NONE;
    }

    boolean hasRoom() {
        Obstacle obstacle = obstacle(Attempts.NONE);
        return obstacle == Obstacle.NONE || obstacle == Obstacle.ISOLATING;
    }

    public Obstacle obstacle(Attempts next) {
        if (held >= MAX_HELD || (!pull.isPending() && usingPrefetch >= prefetch)) {
            return prefetch == 0 && !pull.isPending() ? Obstacle.NOT_PULLING : Obstacle.FULL;
        }
        if (!outbox.hasWindow()) {
            return Obstacle.SOCKET_BEHIND;
        }
        return !isolatesSuspects || suspects.admits(next, held) ? Obstacle.NONE : Obstacle.ISOLATING;
    }

    void took(Entry entry) {
        held++;
        usingPrefetch++;
        suspects.took(entry.attempts());
        outbox.reserveWindow(entry.size());
        pull.stop();
    }

    /** One that it holds has left the client's buffer. */
    void freePrefetch() {
        usingPrefetch--;
    }

    void released(Entry entry) {
        held--;
        suspects.released(entry.attempts());
    }

    public int held() {
        return held;
    }

    public int prefetch() {
        return prefetch;
    }

    void setPrefetch(int newPrefetch) {
        prefetch = newPrefetch;
    }

    int unusedPrefetch() {
        return Math.max(0, prefetch - usingPrefetch);
    }
}
