package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.record.Attempts;
import io.waybill.core.record.Change;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import org.jspecify.annotations.Nullable;

/** Carries out a {@link GroupAction}. */
final class GroupActions {

    private GroupActions() {}

    /** Answers at once if there is no {@code id}. The head stays the head for as long as {@code checked} runs. */
    static void checkHead(Engine engine, Destination destination, String name, @Nullable String id, Reply checked) {
        Dispatcher queue = engine.dispatchers.existingQueue(destination);
        if (id == null || queue == null) {
            checked.answer(null);
            return;
        }
        Refusal movedOn = new Refusal(
                Refusal.Kind.NOT_ALLOWED,
                id + " is not the oldest message of the group " + name + ", so nothing was done");
        long head = oldest(queue, name);
        if (head == Entries.NONE) {
            checked.answer(movedOn);
            return;
        }
        engine.bodies.load(
                queue.backlog,
                head,
                () -> engine.dispatchers.existingQueue(destination) == queue && oldest(queue, name) == head,
                read -> checked.answer(
                        read != null && read.message().id().toString().equals(id) ? null : movedOn));
    }

    /** The message that a listing of groups shows as the head, which may be in flight. */
    private static long oldest(Dispatcher queue, String name) {
        Group group = queue.groups.find(Entry.groupKey(name));
        if (group == null) {
            return Entries.NONE;
        }
        if (group.unsettled == 0 || (group.head != Entries.NONE && queue.retries.holds(group.head))) {
            return group.head;
        }
        return queue.roster.all().stream()
                .flatMap(Seat::deliveries)
                .filter(held -> held.group == group)
                .mapToLong(held -> held.position)
                .min()
                .orElse(group.head);
    }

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
