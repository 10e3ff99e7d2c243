package io.waybill.core.engine.admin;

import static io.waybill.core.text.Units.durationInWords;
import static io.waybill.core.text.Words.count;
import static io.waybill.core.text.Words.times;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.feature.home.HomeExplanations;
import io.waybill.core.engine.feature.home.Homes;
import io.waybill.core.engine.feature.transfer.Outages;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Group;
import io.waybill.core.engine.queue.GroupTable;
import io.waybill.core.engine.queue.Picker;
import io.waybill.core.engine.queue.QueueConsumer;
import io.waybill.core.engine.runtime.LoadedMessage;
import io.waybill.core.engine.runtime.OutboundBudget;
import io.waybill.core.engine.session.ConsumerActivity;
import io.waybill.core.engine.session.ConsumerCredit;
import io.waybill.core.engine.session.EngineDelivery;
import io.waybill.core.engine.session.EngineSubscriber;
import io.waybill.core.engine.session.QueueBinding;
import io.waybill.core.message.DamagedId;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.port.Clock;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Change;
import io.waybill.core.record.DeadLetter;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BacklogKind;
import io.waybill.core.state.Branch;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Entry;
import io.waybill.core.state.Transfer;
import io.waybill.core.status.MessageLocation;
import io.waybill.core.text.OneLine;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Says why an entry is where it is. It puts into words the very obstacles that {@link Picker} stops at, from
 * {@link GroupTable#obstacle} and {@link ConsumerCredit#obstacle}, so that the two cannot disagree.
 */
final class Explanation {

    /** An entry that is still there, with its message. */
    record Explained(
            long position,
            Entry entry,
            LoadedMessage content,
            MessageLocation location,
            @Nullable String parkingCause) {}

    /** What it reads beside the backlog. */
    record Sources(BrokerState state, Clock clock, OutboundBudget outbound, Outages outages, Homes homes) {}

    private final Sources sources;
    private final Dispatcher dispatcher;
    private final Backlog backlog;
    private final long nowMs;
    private final long position;
    private final Entry entry;
    private final LoadedMessage content;
    /** The id of the waiting head of its group, if that is another message. */
    private final String headId;

    private final @Nullable String parkingCause;

    Explanation(
            Sources sources,
            Dispatcher dispatcher,
            long position,
            LoadedMessage content,
            String headId,
            @Nullable String parkingCause) {
        this.parkingCause = parkingCause;
        this.sources = sources;
        this.dispatcher = dispatcher;
        this.backlog = dispatcher.backlog();
        this.nowMs = sources.clock().wallMs();
        this.position = position;
        this.entry = backlog.entries().get(position);
        this.content = content;
        this.headId = headId;
    }

    static MessageLocation uncommitted(Backlog backlog, @Nullable Branch prepared) {
        String fate = prepared == null
                ? "a transaction that is still open, and appears when its producer commits."
                : inDoubt(prepared) + ", and appears when its transaction manager or an operator commits that.";
        return at(backlog, "waiting", "uncommitted", "Was sent to " + backlog.definition() + " in " + fate);
    }

    private static String inDoubt(Branch prepared) {
        return "the XA transaction " + prepared.name() + ", which is prepared";
    }

    Explained explained() {
        MessageLocation at = location();
        return new Explained(
                position,
                entry,
                content,
                parkingCause == null
                        ? at
                        : at.explainedAs(at.explanation() + " Its last attempt failed with \""
                                + OneLine.of(parkingCause) + "\"."),
                parkingCause);
    }

    private MessageLocation location() {
        if (content.damaged() && !entry.has(Entry.OUT)) {
            return waiting(
                    "damaged",
                    "Is quarantined on " + backlog.definition() + " because it cannot be read from the disk"
                            + wayOut(position));
        }
        if (backlog.kind() == BacklogKind.SCHEDULE) {
            return waiting(
                    "scheduled",
                    "Is scheduled, and goes to " + content.destination() + " in "
                            + durationInWords(entry.expiresAtMs() - nowMs) + ", at "
                            + Instant.ofEpochMilli(entry.expiresAtMs()) + ".");
        }
        if (backlog.kind() == BacklogKind.KEPT) {
            Destination queue = SystemQueues.governing(dispatcher.destination());
            return new MessageLocation(
                    backlog.id(),
                    queue,
                    null,
                    null,
                    "consumed",
                    "kept",
                    "Was consumed from " + queue + " at " + Instant.ofEpochMilli(entry.storedAtMs())
                            + ", and is kept; a replay brings it back.");
        }
        if (backlog.kind() == BacklogKind.TABLE) {
            return waiting(
                    "retained",
                    backlog.definition().destination().equals(SystemQueues.RETAINED)
                            ? "Is the retained message of " + content.destination()
                                    + ", and goes to new subscribers until another replaces it."
                            : "Is a row that the broker keeps in " + backlog.definition() + ".");
        }
        if (entry.has(Entry.OUT)) {
            Transfer outbound = sources.state().outbound().at(backlog.id(), position);
            return outbound == null ? inFlight() : transferred(outbound);
        }
        DeadLetter dead = content.deadLetter();
        if (dead != null) {
            return at(
                    "dead-lettered",
                    dead.reason().toString(),
                    "Is on the dead-letter queue " + backlog.definition() + ", taken from " + dead.origin()
                            + " because " + why(dead) + "; a redrive sends it back.");
        }
        if (dispatcher.isHistory()) {
            return waiting(
                    "no-consumer", "Is kept in the history of " + backlog.definition() + " for retroactive consumers.");
        }
        return waiting();
    }

    private String wayOut(long damaged) {
        return "; it goes on once that is repaired, or an operator can skip "
                + DamagedId.of(backlog.entries().message(damaged)) + ".";
    }

    private static String why(DeadLetter dead) {
        return switch (dead.reason()) {
            case EXPIRED -> "its time to live ran out";
            case RETRIES_EXHAUSTED -> "it was delivered " + times(dead.attempts()) + " without success";
            case CLIENT_DUPLICATE -> "its consumer said that it had already had it";
            case OPERATOR -> "an operator said so";
            default -> "its consumer rejected it";
        };
    }

    private MessageLocation transferred(Transfer outbound) {
        String peer = "the broker " + outbound.peer();
        if (dispatcher.holds().isAway(position)) {
            return at(
                    "gone",
                    "forwarded",
                    "Was forwarded from " + backlog.definition() + " to " + peer + ", which has stored it.");
        }
        return Objects.requireNonNullElseGet(
                outage(outbound.transfersId()),
                () -> at(
                        "in-flight",
                        "held-by-consumer",
                        "Is on its way from " + backlog.definition() + " to " + peer
                                + ", and leaves once that has stored it."));
    }

    private @Nullable MessageLocation outage(@Nullable String transfersId) {
        String sentence = sources.outages().explain(backlog.definition(), transfersId);
        return sentence == null ? null : waiting("link-down", sentence);
    }

    private MessageLocation inFlight() {
        Branch prepared = sources.state().transactions().settling(backlog.id(), position);
        if (prepared != null) {
            return at(
                    "in-flight",
                    "ack-uncommitted",
                    "Was acknowledged on " + backlog.definition() + " in " + inDoubt(prepared)
                            + ", and is consumed when its transaction manager or an operator commits that.");
        }
        // Null if its subscriber has closed.
        EngineDelivery delivery = QueueBinding.deliveriesOf(dispatcher)
                .filter(each -> each.position() == position)
                .findFirst()
                .orElse(null);
        if (delivery == null || delivery.isAcknowledged()) {
            String who = delivery == null ? "a consumer that has closed" : name(delivery.subscriber());
            return at(
                    "in-flight",
                    "ack-uncommitted",
                    "Was acknowledged on " + backlog.definition() + " by " + who
                            + " in a transaction that is still open, and is consumed when that commits.");
        }
        EngineSubscriber holder = delivery.subscriber();
        String state;
        if (delivery.retried()) {
            state = "its client has rolled it back " + times(entry.attempts().deliveries())
                    + " and retries it by itself, which pauses that whole consumer unless it has maximumRedeliveries=0 or nonBlockingRedelivery=true";
        } else if (holder.activity().lastAckMs() == 0 && holder.activity().lastPullMs() == 0) {
            state = "that consumer has " + holder.credit().held()
                    + " in its buffer and has never acknowledged anything,"
                    + " so check that its connection was started with start()";
        } else {
            state = "that consumer has " + holder.credit().held() + " in its buffer and " + lastAck(holder.activity());
        }
        return at(
                "in-flight",
                "held-by-consumer",
                "Has been held on " + backlog.definition() + " by " + name(holder) + " for "
                        + durationInWords(nowMs - delivery.dispatchedAtMs())
                        + "; " + state + ". It moves when that consumer acknowledges it or disconnects"
                        + (delivery.group().isNamed() ? ", or an operator releases its group." : "."));
    }

    private MessageLocation waiting() {
        if (!dispatcher.isLinked(position)
                && !dispatcher.hasSubscribers()
                && backlog.definition().name() != null) {
            return Objects.requireNonNullElseGet(outage(null), this::waitingForSubscriber);
        }
        if (!dispatcher.isLinked(position)) {
            return waiting(
                    "loading",
                    "Waits on " + backlog.definition()
                            + " while the broker loads the messages before it, which takes about a second for each million.");
        }
        Group group = dispatcher.groups().chainOf(position);
        long heldBack = dispatcher.retries().holds(position) || group == null ? position : group.head();
        boolean backingOff = dispatcher.retries().holds(heldBack);
        if (dispatcher.retries().quarantined().contains(heldBack)) {
            return waiting(
                    "damaged",
                    "Waits on " + backlog.definition() + " because "
                            + (heldBack == position
                                    ? "it"
                                    : headId + ", the oldest of its group "
                                            + message().group() + ",")
                            + " could not be read from the disk"
                            + wayOut(heldBack));
        }
        if (backingOff && backlog.entries().notBeforeMs(heldBack) == Change.AttemptEnded.PARKED) {
            return waiting(
                    "group-parked",
                    "Waits on " + backlog.definition() + " in group "
                            + message().group() + ", which is parked because "
                            + (heldBack == position ? "this message" : headId) + " " + failed(heldBack)
                            + "; an operator can retry, skip or dead-letter that message.");
        }
        if (dispatcher.isPaused()) {
            return waiting(
                    "receive-paused",
                    "Waits on " + backlog.definition() + " because receiving is paused, until an operator resumes it.");
        }
        if (backingOff || group == null) {
            String retry = failed(heldBack) + " and is tried again in "
                    + durationInWords(backlog.entries().notBeforeMs(heldBack) - nowMs) + ".";
            return heldBack == position
                    ? waiting("retry-backoff", "Waits on " + backlog.definition() + " because it " + retry)
                    : behind(headId, "which " + retry);
        }
        return waitingForConsumer(group);
    }

    private MessageLocation waitingForSubscriber() {
        return waiting(
                "subscriber-offline",
                "Waits on " + backlog.definition() + " because its subscriber is offline, until that connects.");
    }

    private @Nullable MessageLocation noWayOn() {
        Destination queue = SystemQueues.governing(dispatcher.destination());
        if (backlog.kind() != BacklogKind.REMOTE_POINT
                || !(sources.homes().isShared(queue) || SystemQueues.isOutbox(dispatcher.destination()))) {
            return dispatcher.hasSubscribers() ? null : outage(null);
        }
        HomeExplanations homes = sources.homes().explanations();
        String home = homes.homeOf(queue, entry.groupKey());
        HomeExplanations.Wait held = homes.whyNotSent(home, queue, entry.groupKey());
        if (held != null) {
            return waiting(held.reason(), held.sentence());
        }
        String down = homes.isHeard(home)
                ? null
                : sources.outages().explain(BacklogDefinition.queue(SystemQueues.remotePoint(queue, home)), null);
        if (down != null) {
            return waiting("link-down", down);
        }
        HomeExplanations.Wait wait = homes.whyNot(home, queue, entry.groupKey());
        if (wait != null) {
            return waiting(wait.reason(), wait.sentence());
        }
        boolean wanted = dispatcher.consumers().all().stream()
                .anyMatch(each -> QueueBinding.of(each).subscriber().filter().selects(backlog, position, message()));
        return wanted
                ? null
                : waiting(
                        "group-moving",
                        "Waits for room on its home, " + home + ", or for a bridge from here to take it there.");
    }

    private MessageLocation waitingForConsumer(Group group) {
        QueueConsumer consumer = group.owner();
        EngineSubscriber owner =
                consumer == null ? null : QueueBinding.of(consumer).subscriber();
        MessageLocation outage = group.isNamed() && group.holds() > 0 ? outage(group.holder()) : noWayOn();
        if (outage != null) {
            return outage;
        }
        if (dispatcher.groups().obstacle(group) == GroupTable.Obstacle.DRAINING) {
            MessageId earlier = consumer == null
                    ? null
                    : QueueBinding.of(consumer)
                            .deliveries()
                            .filter(each -> each.group() == group)
                            .findFirst()
                            .map(EngineDelivery::id)
                            .orElse(null);
            return behind(
                    earlier == null ? "an earlier message" : earlier.toString(),
                    "which "
                            + (group.holds() > 0
                                    ? "another broker"
                                    : owner == null ? "a prepared transaction" : name(owner))
                            + " holds; it goes out once that is settled.");
        }
        if (!dispatcher.hasSubscribers() && backlog.kind() == BacklogKind.MEDIATION_POINT) {
            String mediation = dispatcher.policy().route().mediation();
            return waiting(
                    "mediation-stopped",
                    "Waits at the mediation point of " + content.destination()
                            + (mediation == null
                                    ? ", which no longer has a mediation; an operator can move it on from "
                                            + dispatcher.destination() + "."
                                    : " because its mediation " + mediation
                                            + " is not running, until that is started."));
        }
        String home = SystemQueues.homeOf(dispatcher.destination());
        if (!dispatcher.hasSubscribers() && home != null) {
            return waiting(
                    "link-down",
                    "Is held for " + content.destination() + " on its home broker " + home
                            + ", to which no bridge leads, until one does.");
        }
        if (!dispatcher.hasSubscribers()) {
            return backlog.definition().name() != null
                    ? waitingForSubscriber()
                    : waiting(
                            "no-consumer",
                            "Waits on " + backlog.definition() + " because it has no consumer, until one connects.");
        }
        List<EngineSubscriber> willing = dispatcher.consumers().all().stream()
                .filter(dispatcher.consumers()::isActive)
                .map(each -> QueueBinding.of(each).subscriber())
                .filter(each -> each.filter().selects(backlog, position, message()))
                .toList();
        if (willing.isEmpty()) {
            return waiting(
                    "no-matching-consumer",
                    "Waits on " + backlog.definition()
                            + " because no consumer's selector matches it, until a consumer connects whose selector does.");
        }
        if (dispatcher.awaitsConsumers()) {
            return waiting(
                    "no-consumer",
                    "Waits on " + backlog.definition() + " for more consumers to connect, as its dispatch-after says.");
        }
        if (dispatcher.isHalted() && dispatcher.isCatchingUp()) {
            return waiting(
                    "loading", "Waits on " + backlog.definition() + " while the broker puts its messages in order.");
        }
        if (dispatcher.isHalted()) {
            return waiting(
                    "consumers-full",
                    "Waits on " + backlog.definition() + " because its exclusive consumer " + name(willing.get(0))
                            + " starts only once what the consumer before it holds is settled.");
        }
        if (group.isNamed() && group.head() != position) {
            return behind(headId, "which waits too" + (owner == null ? "." : ": " + busy(owner) + "."));
        }
        EngineSubscriber example = owner != null && owner.isOpen() ? owner : willing.get(0);
        String others = owner != null
                ? "its group " + message().group() + " belongs to one consumer, and "
                : willing.size() > 1 ? "none of its " + willing.size() + " consumers has room; for one, " : "";
        return waiting(
                "consumers-full", "Waits on " + backlog.definition() + " because " + others + busy(example) + ".");
    }

    private String busy(EngineSubscriber subscriber) {
        ConsumerActivity activity = subscriber.activity();

        return name(subscriber) + " "
                + switch (subscriber.credit().obstacle(entry.attempts())) {
                    case NO_CREDIT -> "has not granted credit for another message";
                    case BUSY -> "waits for a large request of its connection to be carried out";
                    case NOT_PULLING ->
                        activity.lastPullMs() == 0
                                ? "has a prefetch of 0 and has never pulled a message"
                                : "has a prefetch of 0 and last pulled "
                                        + durationInWords(nowMs - activity.lastPullMs()) + " ago";
                    case FULL ->
                        "has " + count(subscriber.credit().held(), "message") + " in its buffer, which is full, and "
                                + lastAck(activity);
                    case HEAP_SPENT ->
                        "holds " + count(subscriber.credit().held(), "message")
                                + ", which is its share of what the broker's heap is good for, and "
                                + lastAck(activity);
                    case SLOW_START -> "has only just subscribed, and gets a few messages before its whole prefetch";
                    case SOCKET_BEHIND -> "is not reading its connection fast enough";
                    case ISOLATING -> "gets messages that were in hand at repeated failures one at a time";
                    case NONE ->
                        dispatcher.consumers().all().stream()
                                        .anyMatch(each -> QueueBinding.of(each).subscriber() == subscriber
                                                && each.lacksHeapToSearch())
                                ? "has a selector that has found as many waiting messages as the broker's heap is good for"
                                : sources.outbound().isSpentFor(entry.size())
                                        ? "has to wait for the memory that other consumers' messages take on their way out"
                                        : "is being given older messages first";
                };
    }

    private String lastAck(ConsumerActivity activity) {
        return activity.lastAckMs() == 0
                ? "has never acknowledged anything"
                : "has sent no ack for " + durationInWords(nowMs - activity.lastAckMs());
    }

    private String failed(long at) {
        int charged = backlog.entries().attempts(at).charged();
        return charged == 0 ? "failed as part of a batch" : "failed " + times(charged);
    }

    private MessageLocation behind(String earlier, String rest) {
        return waiting(
                "behind-group-head",
                "Waits on " + backlog.definition() + " behind " + earlier + " in group "
                        + message().group() + ", " + rest);
    }

    private Message message() {
        return content.message();
    }

    private MessageLocation waiting(String reason, String sentence) {
        return at("waiting", reason, sentence);
    }

    /** A message on a system queue, or on a subscription by pattern, is shown at the destination that it is for. */
    private MessageLocation at(String state, String reason, String sentence) {
        BacklogDefinition it = backlog.definition();
        return new MessageLocation(
                backlog.id(), content.destination(), it.clientId(), it.name(), state, reason, sentence);
    }

    static String name(EngineSubscriber subscriber) {
        ClientInfo client = subscriber.session().client();
        String id = subscriber.subscription().consumerId();
        boolean ownName = !id.startsWith(client.clientId());
        return "consumer " + id + (ownName ? " of client " + client.clientId() : "") + " at " + client.address();
    }

    private static MessageLocation at(Backlog backlog, String state, String reason, String sentence) {
        BacklogDefinition it = backlog.definition();
        return new MessageLocation(backlog.id(), it.destination(), it.clientId(), it.name(), state, reason, sentence);
    }
}
