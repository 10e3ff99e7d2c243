package io.waybill.core.engine;

import io.waybill.core.record.Attempts;
import io.waybill.core.record.Change;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;

/** Carries out a {@link GroupAction}. */
final class GroupActions {

    private GroupActions() {}

    static void carryOut(Engine engine, Dispatcher queue, String name, GroupAction action, long actor) throws Refusal {
        Group group = queue.groups.find(Entry.groupKey(name));
        if (group == null) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, queue.backlog.definition() + " has no group " + name);
        }
        if (action == GroupAction.RELEASE) {
            release(queue, group);
            return;
        }
        long head = waitingHead(queue, group);
        Attempts attempts = queue.backlog.entries().attempts(head);
        if (action == GroupAction.SKIP) {
            engine.exits.drop(queue, head, actor, Reason.PURGED);
        } else if (action == GroupAction.DEAD_LETTER) {
            String cause = "Dead-lettered by an operator after " + attempts.charged() + " failed attempts";
            engine.exits.deadLetter(queue, head, actor, Reason.OPERATOR, attempts.deliveries(), cause);
        } else if (queue.retries.holds(head)) {
            engine.journal.write(
                    actor, Reason.OPERATOR, new Change.AttemptEnded(queue.ref(head), attempts.forgiven(), false, 0));
            queue.retries.endNow(head);
        } else {
            throw new Refusal(Refusal.Kind.NOT_ALLOWED, "The group is neither parked nor waiting for a retry");
        }
    }

    private static long waitingHead(Dispatcher queue, Group group) throws Refusal {
        boolean heldBack = group.head != Entries.NONE && queue.retries.holds(group.head);
        if (!heldBack && group.unsettled > 0) {
            throw new Refusal(
                    Refusal.Kind.NOT_ALLOWED, "A consumer holds the group's oldest message. Release the group first");
        }
        if (group.head == Entries.NONE) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, "The group has no messages");
        }
        return group.head;
    }

    private static void release(Dispatcher queue, Group group) {
        Seat owner = group.owner;
        if (owner != null && group.unsettled > 0) {
            owner.subscriber.client.evict(Reason.OPERATOR, "an operator released a group that it held");
        } else if (owner != null) {
            queue.groups.drain(group);
            queue.wake();
        }
    }
}
