package io.waybill.flows;

import io.waybill.core.engine.api.Refusal;
import io.waybill.flows.session.FlowHost;

/** An operator's stops. They are in the log, so they hold through a restart and on a cluster's next leader. */
final class StoppedFlows {

    private final FlowHost host;

    StoppedFlows(FlowHost host) {
        this.host = host;
    }

    /** With the engine halted every flow counts as stopped, since none could run. */
    boolean has(String id) {
        try {
            return host.<Boolean>ask(
                    (engine, answer) -> answer.complete(engine.operator().isFlowStopped(id)));
        } catch (Refusal halted) {
            return true;
        }
    }

    /** Returns once it is durable. */
    void set(String id, boolean stopped, String who) throws Refusal {
        host.<Boolean>ask((engine, done) -> engine.operator().markFlow(id, stopped, who, never -> done.complete(true)));
    }
}
