package io.waybill.support.history;

import java.util.List;

/**
 * When one connection may have been broken. A fault can outlast its end: the client may keep a message of the old socket,
 * and when it acknowledges that, the broker closes the new socket to put the two back in step.
 */
final class DisruptedTimes {
    /** An acknowledgement is not answered, so the socket closes a moment after the application has gone on. */
    private static final long CLOSING_US = 500_000;

    private final long[] fromUs;
    private final long[] untilUs;

    DisruptedTimes(String connection, HistoryFacts facts) {
        List<Disruption> faults = facts.history.disruptions.stream()
                .filter(each -> each.connections.contains(connection))
                .toList();
        fromUs = faults.stream().mapToLong(each -> each.fromUs).toArray();
        untilUs = faults.stream().mapToLong(each -> each.untilUs).toArray();
        for (SeenDelivery delivery : facts.history.deliveries) {
            UnitOfWork work = delivery.work();
            if (work.connection.equals(connection)
                    && work.endedUs != EventClock.NEVER
                    && facts.deliveriesOf(delivery.copy()).size() > 1) {
                prolong(facts.sentUs(delivery.copy()), delivery.atUs(), work.endedUs + CLOSING_US);
            }
        }
    }

    boolean overlap(long startUs, long endUs) {
        for (int i = 0; i < fromUs.length; i++) {
            if (overlaps(i, startUs, endUs)) {
                return true;
            }
        }
        return false;
    }

    private void prolong(long sentUs, long deliveredUs, long toUs) {
        for (int i = 0; i < fromUs.length; i++) {
            if (overlaps(i, sentUs, deliveredUs)) {
                untilUs[i] = Math.max(untilUs[i], toUs);
            }
        }
    }

    private boolean overlaps(int fault, long startUs, long endUs) {
        return fromUs[fault] < endUs && untilUs[fault] > startUs;
    }
}
