package io.waybill.core.engine;

import io.waybill.core.record.Attempts;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;

/** An entry that is out with no subscriber, because a prepared transaction or another broker has yet to decide on it. */
final class Reservation {

    final Dispatcher dispatcher;
    final long position;
    final Group group;

    Reservation(Dispatcher dispatcher, long position, Group group) {
        this.dispatcher = dispatcher;
        this.position = position;
        this.group = group;
    }

    /** Its dispatcher found it out at the start. */
    static Reservation recovered(Dispatcher dispatcher, long position) {
        return new Reservation(dispatcher, position, dispatcher.groups.of(position));
    }

    Attempts attempts() {
        return dispatcher.backlog.entries().attempts(position);
    }

    void giveBack(long actor, Reason reason, Attempts attempts) {
        recordReturn(actor, reason, attempts);
        end();
    }

    void recordReturn(long actor, Reason reason, Attempts attempts) {
        dispatcher.engine.journal.write(
                actor, reason, new Change.AttemptEnded(dispatcher.ref(position), attempts, false, 0));
    }

    /** Its entry has left, or waits again. */
    void end() {
        dispatcher.released(position, group);
        dispatcher.deleteIfDone(LogRecord.BROKER);
    }
}
