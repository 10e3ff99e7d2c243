package io.waybill.cluster;

/** A node cannot go on, for a cause that the operator can act on. The message follows "stopped because". */
public final class NodeFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    public NodeFailure(String message) {
        super(message);
    }

    public NodeFailure(String message, Throwable cause) {
        super(message, cause);
    }
}
