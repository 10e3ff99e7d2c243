package io.waybill.core.engine;

import io.waybill.core.message.Message;
import java.util.ArrayDeque;

/** One client's effects. They leave in order, so a message that skips the disk never overtakes one that does not. */
final class Outbox {

    private final Gate gate;
    private final ClientLink link;
    private final Runnable windowOpened;
    private final ArrayDeque<Effect> effects = new ArrayDeque<>();
    private boolean watched;
    private boolean discarded;
    private long outboundBytes;
    private long unreleasedBytes;
    private boolean windowWanted;

    Outbox(Gate gate, ClientLink link, Runnable windowOpened) {
        this.gate = gate;
        this.link = link;
        this.windowOpened = windowOpened;
    }

    void add(Effect effect) {
        if (discarded || effects.peekLast() instanceof Effect.Disconnect) {
            return;
        }
        effects.addLast(effect);
        gate.journal.await(effect.after());
        if (!watched) {
            watched = true;
            gate.watch(this);
        }
    }

    boolean hasWindow() {
        boolean open = outboundBytes < gate.windowBytes();
        windowWanted |= !open;
        return open && gate.admitsMoreFrom(this);
    }

    void admitted() {
        windowOpened.run();
    }

    void reserveWindow(long bytes) {
        countOutbound(bytes);
        countUnreleased(bytes);
    }

    private void countUnreleased(long bytes) {
        unreleasedBytes += bytes;
        gate.countUnreleased(bytes);
    }

    private void countOutbound(long bytes) {
        outboundBytes += bytes;
        gate.outbound.count(bytes);
    }

    void freeWindow(long bytes) {
        if (discarded) {
            return;
        }
        countOutbound(-bytes);
        if (windowWanted) {
            windowWanted = false;
            windowOpened.run();
        }
    }

    /** Others wait for the {@link OutboundBudget}. */
    void hurry() {
        if (outboundBytes > unreleasedBytes) {
            link.hurry();
        }
    }

    /** Nobody is listening any more. */
    void discard() {
        countOutbound(-outboundBytes);
        countUnreleased(-unreleasedBytes);
        effects.clear();
        discarded = true;
    }

    boolean hasReady() {
        Effect first = effects.peekFirst();
        if (first instanceof Effect.Deliver deliver) {
            Delivery delivery = deliver.delivery();
            return !delivery.held || (delivery.message != null && gate.journal.isCommitted(first.after()));
        }
        return first != null && gate.journal.isCommitted(first.after());
    }

    /** Carries out the effects that are ready, and says whether any remain. */
    boolean release() {
        if (hasReady()) {
            long messageBytes = 0;
            Effect last;
            do {
                last = effects.removeFirst();
                messageBytes += carryOut(last);
            } while (hasReady());
            link.flush(messageBytes);
            if (last instanceof Effect.Disconnect disconnect) {
                discard();
                link.disconnect(disconnect.reason());
            }
        }
        watched = !effects.isEmpty();
        return watched;
    }

    private long carryOut(Effect effect) {
        if (effect instanceof Effect.Deliver deliver) {
            return send(deliver.delivery());
        } else if (effect instanceof Effect.Answer answer) {
            answer.reply().answer(answer.refusal());
        } else if (effect instanceof Effect.Tell tell) {
            countUnreleased(-tell.bytes());
            tell.telling().run();
            return tell.bytes();
        }
        return 0;
    }

    private long send(Delivery delivery) {
        Message message = delivery.message;
        delivery.message = null;
        countUnreleased(-delivery.entry.size());
        if (!delivery.held || message == null) {
            freeWindow(delivery.entry.size());
            return 0;
        }
        delivery.id = message.id();
        delivery.groupName = message.group();
        delivery.subscriber.link.deliver(delivery, message);
        return delivery.entry.size();
    }
}
