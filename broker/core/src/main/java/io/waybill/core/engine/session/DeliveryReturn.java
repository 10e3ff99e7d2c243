package io.waybill.core.engine.session;

import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.FailureHandler;
import io.waybill.core.engine.queue.Reordering;
import io.waybill.core.engine.runtime.WorkBudget;
import io.waybill.core.record.Attempts;
import io.waybill.core.record.Reason;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Gives back what a subscriber held when it ended, and says what each delivery counts as. If that is much, it goes on in
 * steps, and its backlogs dispatch nothing meanwhile, so that nothing overtakes what is still to come back.
 */
final class DeliveryReturn {

    /** An application works from the front of what it holds, so a crash makes suspects of no more than these. */
    static final int MAX_SUSPECTS = 4096;

    /** So many are given back at once whatever the budget. */
    private static final int FIRST_STEP = 16;

    enum Ending {
        /** The application is known to have seen some of them. */
        CLOSED,
        CRASHED,
        /** Through no fault of the application or the messages. */
        INTERRUPTED
    }

    private final EngineSubscriber subscriber;
    private final FailureHandler failures;
    private final LostConnections lostConnections;
    private final WorkBudget work;
    private final Reason reason;
    private final Ending ending;
    private final int seen;
    private final List<EngineDelivery> deliveries;
    private final boolean alone;
    private final boolean provisional;
    private boolean deferred;
    private int next;

    /** At a clean close, the first {@code seen} of the deliveries count as delivered. */
    DeliveryReturn(
            EngineSubscriber subscriber,
            FailureHandler failures,
            LostConnections lostConnections,
            WorkBudget work,
            Reason reason,
            Ending ending,
            int seen) {
        this.subscriber = subscriber;
        this.failures = failures;
        this.lostConnections = lostConnections;
        this.work = work;
        this.reason = reason;
        this.ending = ending;
        this.seen = seen;
        this.deliveries = subscriber.deliveries().toList();
        this.alone =
                deliveries.stream().filter(EngineDelivery::wasSent).limit(2).count() == 1;
        this.provisional = reason == Reason.CONNECTION_LOST && subscriber.session.mayReconnect();
    }

    /** Does what the budget allows, and returns whether that was all. */
    boolean begin() {
        giveBack(FIRST_STEP);
        while (hasMore() && !work.isSpent()) {
            giveBack(FIRST_STEP);
        }
        return !hasMore();
    }

    void goOn(List<Dispatcher> backlogs, Runnable done) {
        deferred = true;
        if (provisional) {
            lostConnections.expectBlame(subscriber.session.client());
        }
        BooleanSupplier step = () -> {
            giveBack(WorkBudget.STEP / WorkBudget.RECORD);
            return hasMore();
        };
        Reordering.start(work, backlogs, step, done);
    }

    private boolean hasMore() {
        return next < deliveries.size();
    }

    private void giveBack(int most) {
        for (int done = 0; done < most && hasMore(); done++) {
            int index = next++;
            EngineDelivery delivery = deliveries.get(index);
            work.charge(WorkBudget.RECORD);
            if (delivery.held && delivery.acknowledgedIn == null) {
                giveBack(delivery, index);
            }
        }
    }

    private void giveBack(EngineDelivery delivery, int index) {
        Attempts attempts = delivery.attempts();
        boolean mayBeBlamed = index < MAX_SUSPECTS
                && !(provisional && deferred && !lostConnections.isExpected(subscriber.session.client()));
        if (!delivery.wasSent()) {
            subscriber.outcomes.giveBack(delivery, attempts, reason);
        } else if (ending == Ending.CRASHED && mayBeBlamed) {
            blame(delivery, attempts, index == 0 || delivery.received || delivery.transacted);
        } else if (ending == Ending.CLOSED) {
            boolean counts = (index < seen || delivery.received) && !delivery.counted;
            subscriber.outcomes.giveBack(delivery, counts ? attempts.delivered() : attempts, reason);
        } else {
            subscriber.outcomes.giveBack(delivery, attempts.marked(), reason);
        }
    }

    /** What the application was not known to have, and so may have lain unread in its buffer, is only marked. */
    private void blame(EngineDelivery delivery, Attempts before, boolean applicationHadIt) {
        failures.fail(
                delivery,
                applicationHadIt ? before.delivered() : before.marked(),
                new FailureHandler.Failure(reason, alone, false, provisional, null));
        if (provisional) {
            lostConnections.blamed(subscriber.session.client(), delivery.queue(), delivery.position(), before.marked());
        }
        subscriber.outcomes.returned(delivery);
    }
}
