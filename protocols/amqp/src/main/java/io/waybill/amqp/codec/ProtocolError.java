package io.waybill.amqp.codec;

import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.transport.ConnectionError;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.SessionError;

/** The client has broken the protocol, which ends its connection. */
public final class ProtocolError extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient ErrorCondition error;

    public ProtocolError(Symbol condition, String description) {
        super(description, null, false, false);
        error = new ErrorCondition(condition, description);
    }

    public static ProtocolError unattached(long handle) {
        return new ProtocolError(SessionError.UNATTACHED_HANDLE, "No link is attached with the handle " + handle);
    }

    static ProtocolError framing(String description) {
        return new ProtocolError(ConnectionError.FRAMING_ERROR, description);
    }

    public ErrorCondition error() {
        return error;
    }
}
