package io.waybill.simulation.invariant;

import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Ledger;
import io.waybill.simulation.history.ExpectedCopy;
import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.history.ObservedBacklog;
import io.waybill.simulation.history.ObservedMessage;
import io.waybill.simulation.history.SimulationHistory;
import java.util.List;
import java.util.function.Predicate;

/** After every restart and at the end, each ledger adds up and agrees with what the clients did and were told. */
public record EverythingIsAccountedFor(SimulationHistory history) implements HistoryObserver {

    @Override
    public void started(BrokerState state) {
        state.backlogs().all().forEach(backlog -> check(backlog, state));
    }

    @Override
    public void finished(BrokerState state) {
        started(state);
    }

    private void check(Backlog backlog, BrokerState state) {
        long arrived = backlog.ledger().arrived();
        long left = left(backlog, line -> true);
        expect(backlog, "arrivals", arrived, backlog.depth() + left, backlog.depth() + left);
        for (ObservedBacklog observed : history.backlogs) {
            if (observed.kind == ObservedBacklog.Kind.QUEUE
                    && observed.destination.equals(backlog.definition().destination())) {
                checkAgainstClients(backlog, observed);
                checkDeadLetters(
                        backlog,
                        state.backlogs()
                                .of(observed.policy.failures().deadLetters().queue()));
            }
        }
    }

    private void checkAgainstClients(Backlog backlog, ObservedBacklog observed) {
        long confirmed = 0;
        long surelyConsumed = 0;
        long perhapsConsumed = 0;
        for (ObservedMessage sent : history.sentMessages) {
            if (observed.isMeantFor(sent)) {
                confirmed += observed.keeps(sent) && sent.confirmedAt != 0 && !sent.dropped ? 1 : 0;
                for (ExpectedCopy copy : sent.copies) {
                    if (copy.backlog == observed && copy.consumed) {
                        perhapsConsumed++;
                        surelyConsumed += copy.isDurable() && copy.confirmedAt != 0 ? 1 : 0;
                    }
                }
            }
        }
        long acknowledged = left(backlog, line -> line.reason() == Reason.ACKNOWLEDGED);
        expect(backlog, "arrivals", backlog.ledger().arrived(), confirmed, Long.MAX_VALUE);
        expect(backlog, "acknowledgements", acknowledged, surelyConsumed, perhapsConsumed);
    }

    /** Each queue here has its own dead-letter queue, which can also put a message back at its own end. */
    private void checkDeadLetters(Backlog backlog, List<Backlog> deadLetterQueue) {
        long received = deadLetterQueue.stream()
                .mapToLong(dead -> dead.ledger().arrived() - left(dead, Ledger.Line::deadLettered))
                .sum();
        expect(backlog, "dead letters", left(backlog, Ledger.Line::deadLettered), received, received);
    }

    private void expect(Backlog backlog, String what, long counted, long atLeast, long atMost) {
        if (counted < atLeast || counted > atMost) {
            throw new InvariantViolation(
                    this,
                    backlog.definition() + " counts " + counted + " " + what + ", not "
                            + (counted < atLeast ? "at least " + atLeast : "at most " + atMost));
        }
    }

    private static long left(Backlog backlog, Predicate<Ledger.Line> which) {
        return backlog.ledger().lines().stream()
                .filter(which)
                .mapToLong(Ledger.Line::count)
                .sum();
    }
}
