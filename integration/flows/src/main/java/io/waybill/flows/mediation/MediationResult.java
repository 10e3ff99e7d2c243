package io.waybill.flows.mediation;

import io.waybill.flows.work.FlowMessage;
import io.waybill.flows.work.FlowTransaction;
import java.util.Optional;

/** What a mediation makes of one message. */
@FunctionalInterface
public interface MediationResult {

    /** Returns the message as it goes on, or nothing to discard it. New messages are sent through the work. */
    Optional<FlowMessage> on(FlowMessage letter, FlowTransaction work) throws Exception;
}
