package io.waybill.simulation.client;

import io.waybill.core.engine.Confirm;
import io.waybill.core.engine.Refusal;
import io.waybill.simulation.history.ObservedMessage;
import io.waybill.simulation.seed.CoverageEvent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Keeps some sends in flight, and after a break sends the persistent ones that had no answer again. */
public final class SimulatedProducer extends SimulatedClient {

    private final MessageGenerator pen;
    private final Confirm confirm;
    private final int window;
    private final List<ObservedMessage> unanswered = new ArrayList<>();
    private final ArrayDeque<ObservedMessage> toResend = new ArrayDeque<>();

    public SimulatedProducer(ClientContext world, String name) {
        super(world, name);
        this.pen = new MessageGenerator(world, name);
        this.confirm = chance.oneIn(3) ? chance.pick(List.of(Confirm.values())) : Confirm.WHEN_SAFE;
        this.window = chance.among(1, 4, 30);
    }

    @Override
    void act() {
        for (int burst = chance.among(1, 1, 3); burst > 0; burst--) {
            if (!toResend.isEmpty()) {
                send(toResend.removeFirst());
            } else if (!world.calm && unanswered.size() < window) {
                send(pen.write(world.anyDestination()));
            }
        }
    }

    private void send(ObservedMessage letter) {
        SimulatedConnection sentOn = socket;
        if (confirm != Confirm.ONLY_IF_REFUSED) {
            unanswered.add(letter);
        }
        pen.send(sentOn.client, letter, null, confirm, refusal -> {
            if (refusal == null && confirm == Confirm.WHEN_ACCEPTED) {
                sentOn.write(() -> sentOn.client.answer(safe -> answered(sentOn, letter, safe)));
            } else {
                answered(sentOn, letter, refusal);
            }
        });
    }

    private void answered(SimulatedConnection sentOn, ObservedMessage letter, Refusal refusal) {
        history.answered(letter, refusal == null);
        world.tally.count(refusal == null ? CoverageEvent.SEND_CONFIRMED : CoverageEvent.SEND_REFUSED);
        sentOn.write(() -> unanswered.remove(letter));
    }

    @Override
    void disconnected() {
        unanswered.addAll(toResend);
        toResend.clear();
        unanswered.stream().filter(letter -> letter.message.persistent()).forEach(toResend::addLast);
        unanswered.clear();
    }

    @Override
    public boolean isDone() {
        return unanswered.isEmpty() && toResend.isEmpty();
    }
}
