package io.waybill.cluster;

/** Why a change to the cluster was not made, in words for the operator. */
public final class ClusterRefusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    public enum Kind {
        INVALID,
        NO_SUCH_NODE,
        NOT_NOW,
        /** Nothing was done, and the leader should be asked. */
        NOT_LEADER
    }

    private final Kind kind;

    public ClusterRefusal(Kind kind, String message) {
        super(message, null, false, false);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }
}
