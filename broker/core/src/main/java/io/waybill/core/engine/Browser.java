package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.port.Selector;
import io.waybill.core.state.Entry;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A look through queues, one after another, that changes nothing. */
public final class Browser {

    private static final int MESSAGES_PER_STEP = 1024;

    private record Shown(
            long sequence,
            Destination destination,
            @Nullable Destination originalDestination,
            Destination consumedFrom,
            int redeliveries,
            boolean firstOfGroup,
            long storedAtMs,
            Delivery.@Nullable DeadLetter deadLetter)
            implements Presentation {}

    private final Client client;

    private final @Nullable Selector selector;
    private final BrowserLink link;
    private final Steps steps;
    private final ArrayDeque<Cursor> cursors = new ArrayDeque<>();
    private long credit;
    private boolean ended;
    private boolean closed;

    Browser(Client client, List<Dispatcher> queues, @Nullable Selector selector, BrowserLink link) {
        this.client = client;

        this.selector = selector;
        this.link = link;
        this.steps = new Steps(client.engine.timers, this::step);
        for (Dispatcher queue : queues) {
            cursors.add(new Cursor(
                    queue.backlog,
                    queue::firstHereFrom,
                    client.engine.bodies,
                    queue.backlog.nextPosition(),
                    steps::soon));
        }
    }

    /** Lets it show this many more. It can end without any credit. */
    public void grant(int moreCredit) {
        credit += Math.max(0, moreCredit);
        wake();
    }

    public void close() {
        closed = true;
        client.forget(this);
    }

    void wake() {
        steps.soon();
    }

    private boolean step() {
        if (closed || ended) {
            return false;
        }
        int done = 0;
        for (; done < MESSAGES_PER_STEP && hasMore() && credit > 0 && client.outbox.hasWindow(); done++) {
            Cursor.Item item = cursors.getFirst().poll();
            if (item != null) {
                show(item.entry(), item.content());
            } else if (!cursors.getFirst().isAtEnd()) {
                break;
            }
        }
        if (!hasMore()) {
            ended = true;
            tell(0, 0, () -> {
                close();
                link.end();
            });
        }
        return done == MESSAGES_PER_STEP;
    }

    private boolean hasMore() {
        while (!cursors.isEmpty() && cursors.getFirst().isAtEnd()) {
            cursors.removeFirst();
        }
        return !cursors.isEmpty();
    }

    private void show(Entry entry, Content content) {
        int redeliveries = entry.attempts().deliveries();
        boolean expired = entry.isExpiredAt(client.engine.clock.wallMs());
        if (expired || (selector != null && !selector.matches(content.message(), redeliveries))) {
            return;
        }
        credit--;
        Shown shown = new Shown(
                entry.lastRecord(),
                content.destination(),
                content.originalDestination(),
                content.destination(),
                redeliveries,
                false,
                entry.storedAtMs(),
                content.deadLetter());
        // What it waits for is the arrival, which for a transaction's message is later than the message's own record.
        long after = entry.has(Entry.DURABLE) ? client.engine.journal.lastSequence() : 0;
        client.outbox.reserveWindow(entry.size());
        tell(after, entry.size(), () -> link.show(shown, content.message()));
    }

    private void tell(long after, int bytes, Runnable telling) {
        client.outbox.add(new Effect.Tell(after, bytes, () -> {
            if (!closed) {
                telling.run();
            }
        }));
    }
}
