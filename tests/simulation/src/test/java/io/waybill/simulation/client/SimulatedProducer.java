package io.waybill.simulation.client;

import io.waybill.core.engine.api.Confirm;
import io.waybill.core.engine.api.Refusal;
import io.waybill.simulation.history.ObservedMessage;
import io.waybill.simulation.seed.CoverageEvent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Keeps some sends in flight, and after a break sends the persistent ones that had no answer again. */
public final class SimulatedProducer extends SimulatedClient {

    private final MessageGenerator generator;
    private final Confirm confirm;
    private final int window;
    private final List<ObservedMessage> unanswered = new ArrayList<>();
    private final ArrayDeque<ObservedMessage> toResend = new ArrayDeque<>();

    public SimulatedProducer(ClientContext context, String name) {
        super(context, name);
        this.generator = new MessageGenerator(context, name);
        this.confirm = random.oneIn(3) ? random.pick(List.of(Confirm.values())) : Confirm.WHEN_SAFE;
        this.window = random.among(1, 4, 30);
    }

    @Override
    void act() {
        for (int burst = random.among(1, 1, 3); burst > 0; burst--) {
            if (!toResend.isEmpty()) {
                send(toResend.removeFirst());
            } else if (!context.calm && unanswered.size() < window) {
                send(generator.write(context.anyDestination()));
            }
        }
    }

    private void send(ObservedMessage sent) {
        SimulatedConnection sentOn = connection;
        if (confirm != Confirm.ONLY_IF_REFUSED) {
            unanswered.add(sent);
        }
        generator.send(sentOn.client, sent, null, confirm, refusal -> {
            if (refusal == null && confirm == Confirm.WHEN_ACCEPTED) {
                sentOn.write(() -> sentOn.client.answer(safe -> answered(sentOn, sent, safe)));
            } else {
                answered(sentOn, sent, refusal);
            }
        });
    }

    private void answered(SimulatedConnection sentOn, ObservedMessage sent, Refusal refusal) {
        history.answered(sent, refusal == null);
        context.coverage.count(refusal == null ? CoverageEvent.SEND_CONFIRMED : CoverageEvent.SEND_REFUSED);
        sentOn.write(() -> unanswered.remove(sent));
    }

    @Override
    void disconnected() {
        unanswered.addAll(toResend);
        toResend.clear();
        unanswered.stream().filter(sent -> sent.message.persistent()).forEach(toResend::addLast);
        unanswered.clear();
    }

    @Override
    public boolean isDone() {
        return unanswered.isEmpty() && toResend.isEmpty();
    }
}
