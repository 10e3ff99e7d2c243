package io.waybill.flows.mediation;

import io.waybill.core.engine.Client;
import io.waybill.core.engine.Refusal;
import io.waybill.core.engine.Subscriber;
import io.waybill.core.engine.SubscriberLink;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.flows.work.Flow;
import io.waybill.flows.work.FlowConsumer;
import io.waybill.flows.work.FlowDelivery;
import io.waybill.flows.work.FlowIdentity;
import io.waybill.flows.work.FlowMessage;
import io.waybill.flows.work.FlowSession;
import io.waybill.flows.work.FlowTransaction;
import java.util.LinkedHashMap;
import java.util.Optional;

/** Takes the messages that wait for one mediation, and carries out its verdict on each in one transaction. */
public final class MediationRunner implements FlowConsumer.Job {
    private final Flow flow;
    private final MediationResult verdict;
    private final RerouteLimit reroutes = new RerouteLimit();

    public MediationRunner(Flow flow, MediationResult verdict) {
        this.flow = flow;
        this.verdict = verdict;
    }

    @Override
    public FlowSession connect() {
        return flow.connect(flow.roleOr(FlowIdentity.NOBODY));
    }

    @Override
    public Subscriber subscribe(Client client, SubscriberLink link) throws Refusal {
        return client.porter().mediate(flow.id(), maker(), link);
    }

    @Override
    public String maker() {
        return "mediation " + flow.id();
    }

    @Override
    public void handle(FlowDelivery taken, FlowTransaction work) throws Exception {
        Message original = taken.message();
        Destination here = original.destination();
        FlowMessage before = FlowMessage.of(taken, here);
        Object body = before.body() instanceof byte[] bytes ? bytes.clone() : before.body();
        Optional<FlowMessage> outcome = verdict.on(new FlowMessage(new LinkedHashMap<>(before.headers()), body), work);
        if (outcome.isEmpty()) {
            work.commitDiscarding(taken);
            return;
        }
        FlowMessage after = outcome.get();
        Destination to = after.destination(here);
        boolean rerouted = !to.equals(here);
        if (rerouted) {
            reroutes.count(taken, to);
        }
        boolean changed = !after.isSameAs(before);

        Message onward = changed
                ? after.asChanged(original, before, to)
                : original.amended(original.id(), to, original.expiresAtMs(), original.properties());
        String done = rerouted ? (changed ? "changed and rerouted" : "rerouted") : (changed ? "changed" : "passed on");
        work.pass(taken, onward, done + " by " + maker());
        work.commitAcknowledging(taken);
    }
}
