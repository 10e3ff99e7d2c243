package io.waybill.flows.mediation;

import io.waybill.flows.session.FlowMessage;
import io.waybill.flows.session.FlowTransaction;
import java.util.Optional;

/** What a mediation makes of one message. */
@FunctionalInterface
public interface MediationStep {

    /** Returns the message as it goes on, or nothing to discard it. New messages are sent in the transaction. */
    Optional<FlowMessage> on(FlowMessage message, FlowTransaction transaction) throws Exception;
}
