package io.waybill.raft;

import java.util.HashSet;
import java.util.Set;

/**
 * Makes each proof good for one call, without a clock. A proof names a challenge that this process has drawn, and the
 * nonces under each challenge are remembered for as long as it is accepted.
 */
final class Challenges {
    static final int MAX_CALLS_PER_CHALLENGE = 4_096;

    private record Challenge(String text, Set<String> nonces) {
        static Challenge fresh() {
            return new Challenge(HmacProofs.random(), new HashSet<>());
        }
    }

    private Challenge current = Challenge.fresh();

    /** Callers learn of a new challenge only from their next answer. */
    private Challenge previous = Challenge.fresh();

    private int calls;

    synchronized String current() {
        return current.text;
    }

    /** Whether the challenge is still accepted, and this is the nonce's first use. */
    synchronized boolean spend(String challenge, String nonce) {
        Challenge named = challenge.equals(current.text) ? current : previous;
        if (!challenge.equals(named.text) || !named.nonces.add(nonce)) {
            return false;
        }
        if (++calls == MAX_CALLS_PER_CHALLENGE) {
            calls = 0;
            previous = current;
            current = Challenge.fresh();
        }
        return true;
    }
}
