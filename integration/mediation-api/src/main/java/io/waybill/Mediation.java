package io.waybill;

import org.jspecify.annotations.NullMarked;

/**
 * Sees each message of a destination before its consumers do. The broker finds implementations with {@link
 * java.util.ServiceLoader}, in the jars of the {@code lib} folder beside its configuration and on its class path.
 */
@NullMarked
public interface Mediation {

    /** What {@code mediation:} calls it in waybill.yaml. */
    String name();

    /**
     * Called for one message at a time, in the order of each group. When it returns, the message goes on as it now is,
     * in one transaction with the copies that were sent.
     *
     * @throws Exception to undo all of it; the destination's retry policy then decides what becomes of the message
     */
    void mediate(MediatedMessage message) throws Exception;
}
