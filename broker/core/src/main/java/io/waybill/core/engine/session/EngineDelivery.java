package io.waybill.core.engine.session;

import io.waybill.core.engine.api.Delivery;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Group;
import io.waybill.core.engine.queue.InFlightEntry;
import io.waybill.core.engine.runtime.Effect;
import io.waybill.core.engine.runtime.LoadedMessage;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.record.Attempts;
import io.waybill.core.record.DeadLetter;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry in the hands of one subscriber, from the decision to dispatch it until it is settled or given back. Until it
 * is sent, it is also what waits at the gate.
 */
public final class EngineDelivery implements Delivery, InFlightEntry, Effect {

    private static final int USUAL_NAME_CHARS = 64;

    final QueueBinding binding;
    final EngineSubscriber subscriber;
    final Entry entry;
    final long dispatchedAtMs;

    // The subscriber's list, in dispatch order.
    @Nullable
    EngineDelivery previous;

    @Nullable
    EngineDelivery next;

    boolean held;
    boolean usesCredit = true;
    /** The client has said that its application took it, since the last rollback. */
    boolean received;
    /** The application's latest look at it is already in the delivery count. */
    boolean counted;
    /** Its client has rolled it back or recovered it at least once. */
    boolean retried;
    /** It has been acknowledged in a transaction, so rollbacks are what count its retries. */
    boolean transacted;
    /** The open transaction that acknowledged it. */
    @Nullable
    EngineTransaction acknowledgedIn;

    /** Why it leaves when that transaction commits. */
    Reason settlesAs = Reason.ACKNOWLEDGED;

    private final long position;
    private final Group group;
    private final boolean firstOfGroup;
    private long after;

    /** What its names take of the heap, beyond the usual. */
    int nameBytes;

    /** Set from when the message is read until it is sent. */
    private @Nullable Message message;
    /** Set once it is sent. */
    private @Nullable MessageId id;

    private @Nullable String groupName;
    private Destination destination;
    private @Nullable Destination originalDestination;
    private @Nullable DeadLetter deadLetter;

    EngineDelivery(
            QueueBinding binding, long position, Entry entry, Group group, boolean firstOfGroup, long dispatchedAtMs) {
        this.binding = binding;
        this.subscriber = binding.subscriber;
        this.destination = binding.queue.destination();
        this.position = position;
        this.entry = entry;
        this.group = group;
        this.firstOfGroup = firstOfGroup;
        this.dispatchedAtMs = dispatchedAtMs;
    }

    public Entry entry() {
        return entry;
    }

    public EngineSubscriber subscriber() {
        return subscriber;
    }

    public boolean retried() {
        return retried;
    }

    public long dispatchedAtMs() {
        return dispatchedAtMs;
    }

    /** Starts to read its message. It is sent once that is done and the record {@code waitsFor} is durable. */
    void load(long waitsFor) {
        after = waitsFor;
        queue().load(entry, () -> held, this::loaded);
    }

    private void loaded(@Nullable LoadedMessage content) {
        if (content != null && content.damaged()) {
            subscriber.outcomes.cannotRead(this);
        } else if (content != null) {
            message = content.message();
            destination = destination.equals(content.destination()) ? destination : content.destination();
            originalDestination = content.originalDestination();
            deadLetter = content.deadLetter();
            nameBytes = Math.max(
                            0,
                            message.id().producer().length()
                                    + length(message.id().text())
                                    + length(message.group())
                                    - USUAL_NAME_CHARS)
                    + (deadLetter == null ? 0 : length(deadLetter.cause()));
            subscriber.credit.keeps(nameBytes);
        }
    }

    private static int length(@Nullable String text) {
        return text == null ? 0 : text.length();
    }

    @Override
    public long after() {
        return after;
    }

    @Override
    public int bytes() {
        return entry.size();
    }

    @Override
    public boolean isLoaded() {
        return message != null;
    }

    @Override
    public boolean isCancelled() {
        return !held || !subscriber.isListening();
    }

    @Override
    public void carryOut() {
        Message loaded = Objects.requireNonNull(message);
        message = null;
        id = loaded.id();
        groupName = loaded.group();
        subscriber.listener.deliver(this, loaded);
    }

    @Override
    public Dispatcher queue() {
        return binding.queue;
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public Group group() {
        return group;
    }

    @Override
    public long actor() {
        return subscriber.actor;
    }

    @Override
    public @Nullable MessageId id() {
        return id;
    }

    @Override
    public @Nullable String groupName() {
        return groupName;
    }

    @Override
    public long sequence() {
        return entry.lastRecord();
    }

    @Override
    public Destination destination() {
        return destination;
    }

    @Override
    public @Nullable Destination originalDestination() {
        return originalDestination;
    }

    @Override
    public Destination consumedFrom() {
        return queue().destination();
    }

    @Override
    public int redeliveries() {
        return entry.attempts().deliveries();
    }

    @Override
    public boolean firstOfGroup() {
        return firstOfGroup;
    }

    @Override
    public long storedAtMs() {
        return entry.storedAtMs();
    }

    @Override
    public @Nullable DeadLetter deadLetter() {
        return deadLetter;
    }

    @Override
    public boolean isExpiredAt(long wallMs) {
        return entry.isExpiredAt(wallMs);
    }

    @Override
    public void sentAs(MessageId wireId) {
        id = wireId;
    }

    @Override
    public boolean wasSentAs(MessageId wireId) {
        return id != null && id.sameMessage(wireId);
    }

    @Override
    public boolean isHeld() {
        return held;
    }

    @Override
    public boolean isAcknowledged() {
        return acknowledgedIn != null && !acknowledgedIn.isRolledBack();
    }

    @Override
    public int priority() {
        return entry.priority();
    }

    @Override
    public boolean isOldest() {
        return held && previous == null;
    }

    @Override
    public boolean hasRetryPolicy() {
        return queue().policy().failures().retry() != null;
    }

    @Override
    public boolean hasSuccessors() {
        return subscriber.subscription.exclusive()
                ? next != null
                : successorsInGroup().findAny().isPresent();
    }

    /** The later messages of its group that its subscriber holds. */
    Stream<EngineDelivery> successorsInGroup() {
        return !group.isNamed() || group.unsettled() < 2
                ? Stream.empty()
                : Stream.iterate(next, Objects::nonNull, at -> at.next)
                        .filter(each -> each.group == group && each.position > position);
    }

    boolean wasSent() {
        return id != null;
    }

    /** As its backlog has them now. */
    Attempts attempts() {
        return queue().backlog().entries().attempts(position);
    }

    /** They are all from one backlog. */
    public static EntryRefs refs(List<EngineDelivery> deliveries) {
        long[] positions = new long[deliveries.size()];
        long[] messages = new long[positions.length];
        for (int i = 0; i < positions.length; i++) {
            positions[i] = deliveries.get(i).position;
            messages[i] = deliveries.get(i).entry.message();
        }
        return new EntryRefs(deliveries.get(0).queue().backlog().id(), positions, messages);
    }

    /** Splits deliveries wherever one differs from the one before in that respect. */
    static List<List<EngineDelivery>> runs(List<EngineDelivery> deliveries, Function<EngineDelivery, Object> respect) {
        List<List<EngineDelivery>> runs = new ArrayList<>(1);
        int start = 0;
        for (int i = 1; i <= deliveries.size(); i++) {
            if (i == deliveries.size()
                    || !respect.apply(deliveries.get(i)).equals(respect.apply(deliveries.get(start)))) {
                runs.add(deliveries.subList(start, i));
                start = i;
            }
        }
        return runs;
    }
}
