package io.waybill.simulation.client;

import io.waybill.core.engine.admin.GroupAction;
import io.waybill.core.engine.admin.Operator;
import io.waybill.core.engine.admin.Requester;
import io.waybill.core.engine.admin.Selection;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.Destination;
import io.waybill.core.status.BacklogStatus;
import io.waybill.simulation.history.ObservedBacklog;
import io.waybill.simulation.seed.CoverageEvent;
import io.waybill.simulation.seed.SeededRandom;
import java.util.List;

/** An operator who meddles at random, and who in the calm retries whatever is parked. */
public final class SimulatedOperator extends SimulatedClient {

    private final int oddsOfAction;
    private final int oddsOfRedrive;
    private int unanswered;

    public SimulatedOperator(ClientContext context, String name) {
        super(context, name);
        this.oddsOfAction = random.among(SeededRandom.NEVER, SeededRandom.NEVER, 3, 30);
        this.oddsOfRedrive = random.among(SeededRandom.NEVER, 30);
    }

    @Override
    void act() {
        if (unanswered > 0) {
            return;
        }
        Destination destination = random.pick(context.destinations);
        if (context.calm) {
            context.broker
                    .engine()
                    .inspector()
                    .queues(queues -> queues.stream()
                            .filter(queue -> queue.parkedGroups() > 0)
                            .forEach(this::unpark));
        } else if (random.oneIn(oddsOfRedrive)) {
            redriveOrPurge(destination);
        } else if (!destination.isTopic() && random.oneIn(oddsOfAction)) {
            actOn(destination, MessageGenerator.group(random.below(3)), random.pick(List.of(GroupAction.values())));
        }
    }

    private void unpark(BacklogStatus queue) {
        context.coverage.count(CoverageEvent.PARKED);
        for (int group = 0; group < MessageGenerator.MAX_GROUPS; group++) {
            actOn(queue.destination(), MessageGenerator.group(group), GroupAction.RETRY);
        }
    }

    private void actOn(Destination queue, String group, GroupAction action) {
        ObservedBacklog backlog = history.queue(queue);
        if (action == GroupAction.RETRY) {
            backlog.forgivenAt.put(group, history.now());
        }
        backlog.operatorRemoved |= action == GroupAction.SKIP || action == GroupAction.DEAD_LETTER;
        Runnable answered = awaitAnswer();
        operator().act(queue, group, action, null, name, refusal -> {
            if (refusal == null) {
                context.coverage.count(CoverageEvent.valueOf("OPERATOR_" + action.name()));
            }
            answered.run();
        });
    }

    private void redriveOrPurge(Destination destination) {
        Selection selection = new Selection(
                random.oneIn(3) ? MessageGenerator.group(0) : null, null, null, null, null, Long.MAX_VALUE);
        Runnable answered = awaitAnswer();
        try {
            if (destination.isTopic() || !random.oneIn(10)) {
                operator()
                        .redrive(
                                history.policyOf(destination)
                                        .failures()
                                        .deadLetters()
                                        .queue(),
                                selection,
                                new Requester(name),
                                moved -> answered.run(),
                                refusal -> {
                                    throw new AssertionError(refusal);
                                });
            } else {
                history.queue(destination).operatorRemoved = true;
                operator().purge(destination, selection, name, purged -> answered.run());
            }
        } catch (Refusal noSuchQueueYet) {
            answered.run();
        }
    }

    private Runnable awaitAnswer() {
        SimulatedConnection askedOn = connection;
        unanswered++;
        return () -> unanswered -= connection == askedOn ? 1 : 0;
    }

    private Operator operator() {
        return context.broker.engine().operator();
    }

    @Override
    void disconnected() {
        unanswered = 0;
    }

    @Override
    public boolean isDone() {
        return unanswered == 0;
    }
}
