package io.waybill.simulation.history;

import java.util.List;

/** One request to commit a transaction. */
public final class ObservedCommit {

    public final List<ObservedMessage> sent;
    public final List<ExpectedCopy> acknowledged;

    /** A copy that it acknowledged and that came again. */
    public ExpectedCopy returned;

    ObservedCommit(List<ObservedMessage> sent, List<ExpectedCopy> acknowledged) {
        this.sent = List.copyOf(sent);
        this.acknowledged = List.copyOf(acknowledged);
    }
}
