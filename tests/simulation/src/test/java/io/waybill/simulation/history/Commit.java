package io.waybill.simulation.history;

import java.util.List;

/** One request to commit a transaction. */
public final class Commit {

    public final List<Letter> sent;
    public final List<Copy> acknowledged;

    /** A copy that it acknowledged and that came again. */
    public Copy returned;

    Commit(List<Letter> sent, List<Copy> acknowledged) {
        this.sent = List.copyOf(sent);
        this.acknowledged = List.copyOf(acknowledged);
    }
}
