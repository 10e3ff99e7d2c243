package io.waybill.core.engine;

import static io.waybill.core.engine.Words.count;
import static io.waybill.core.engine.Words.duration;
import static io.waybill.core.engine.Words.times;

import io.waybill.core.message.Message;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Change;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.Branch;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import io.waybill.core.status.Whereabouts;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Says why an entry is where it is. It puts into words the very obstacles that {@link Picker} stops at, from
 * {@link GroupTable#obstacle} and {@link Subscriber#obstacle}, so that the two cannot disagree.
 */
final class Explanation {

    /** An entry that is still there, with its message. */
    record Explained(long position, Entry entry, Content content, Whereabouts whereabouts) {}

    private final Dispatcher dispatcher;
    private final Backlog backlog;
    private final long nowMs;
    private final long position;
    private final Entry entry;
    private final Content content;
    /** The id of the waiting head of its group, if that is another message. */
    private final String headId;

    private Explanation(Engine engine, Dispatcher dispatcher, long position, Content content, String headId) {
        this.dispatcher = dispatcher;
        this.backlog = dispatcher.backlog;
        this.nowMs = engine.clock.wallMs();
        this.position = position;
        this.entry = backlog.entries().get(position);
        this.content = content;
        this.headId = headId;
    }

    /** Reads what the sentence has to name. {@code done} gets null if the entry leaves meanwhile. */
    static void of(Engine engine, Dispatcher dispatcher, long position, Consumer<@Nullable Explained> done) {
        Entries entries = dispatcher.backlog.entries();
        Group group = dispatcher.groups.chainOf(position);
        if (group == null || !group.isNamed() || group.head == position) {
            finish(engine, dispatcher, position, "an earlier message", done);
            return;
        }
        long head = group.head;
        engine.bodies.load(dispatcher.backlog, head, () -> entries.contains(head), read -> {
            String id =
                    read == null ? "an earlier message" : read.message().id().toString();
            finish(engine, dispatcher, position, id, done);
        });
    }

    private static void finish(
            Engine engine, Dispatcher dispatcher, long position, String headId, Consumer<@Nullable Explained> done) {
        Entries entries = dispatcher.backlog.entries();
        if (!entries.contains(position)) {
            done.accept(null);
            return;
        }
        engine.bodies.load(dispatcher.backlog, position, () -> entries.contains(position), read -> {
            Explanation it = read == null ? null : new Explanation(engine, dispatcher, position, read, headId);
            done.accept(it == null ? null : new Explained(position, it.entry, it.content, it.whereabouts()));
        });
    }

    static Whereabouts uncommitted(Backlog backlog, @Nullable Branch prepared) {
        String fate = prepared == null
                ? "a transaction that is still open, and appears when its producer commits."
                : inDoubt(prepared) + ", and appears when its transaction manager or an operator commits that.";
        return at(backlog, "waiting", "uncommitted", "Was sent to " + backlog.definition() + " in " + fate);
    }

    private static String inDoubt(Branch prepared) {
        return "the XA transaction " + prepared.name() + ", which is prepared";
    }

    private Whereabouts whereabouts() {
        if (dispatcher.destination().equals(SystemQueues.SCHEDULE)) {
            return waiting(
                    "scheduled",
                    "Is scheduled, and goes to " + content.destination() + " in "
                            + duration(entry.expiresAtMs() - nowMs) + ", at "
                            + Instant.ofEpochMilli(entry.expiresAtMs()) + ".");
        }
        if (entry.has(Entry.OUT)) {
            Loan loan = dispatcher.loans.at(position);
            return loan == null ? inFlight() : lent(loan);
        }
        Delivery.DeadLetter dead = content.deadLetter();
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

    private static String why(Delivery.DeadLetter dead) {
        return switch (dead.reason()) {
            case EXPIRED -> "its time to live ran out";
            case RETRIES_EXHAUSTED -> "it was delivered " + times(dead.attempts()) + " without success";
            case CLIENT_DUPLICATE -> "its consumer said that it had already had it";
            case OPERATOR -> "an operator said so";
            default -> "its consumer rejected it";
        };
    }

    private Whereabouts lent(Loan loan) {
        String peer = "the broker " + loan.tie.peer();
        if (loan.hasArrived()) {
            return at(
                    "gone",
                    "forwarded",
                    "Was forwarded from " + backlog.definition() + " to " + peer + ", which has stored it.");
        }
        return Objects.requireNonNullElseGet(
                outage(loan.tie.account()),
                () -> at(
                        "in-flight",
                        "held-by-consumer",
                        "Is on its way from " + backlog.definition() + " to " + peer
                                + ", and leaves once that has stored it."));
    }

    private @Nullable Whereabouts outage(@Nullable String account) {
        String sentence = dispatcher.engine.accounts.outages.explain(backlog.definition(), account);
        return sentence == null ? null : waiting("link-down", sentence);
    }

    private Whereabouts inFlight() {
        Branch prepared = dispatcher.engine.state.transactions().settling(backlog.id(), position);
        if (prepared != null) {
            return at(
                    "in-flight",
                    "ack-uncommitted",
                    "Was acknowledged on " + backlog.definition() + " in " + inDoubt(prepared)
                            + ", and is consumed when its transaction manager or an operator commits that.");
        }
        Delivery delivery = dispatcher.deliveryAt(position);
        if (delivery == null || delivery.acknowledgedIn != null) {
            String who = delivery == null ? "a consumer that has closed" : name(delivery.subscriber);
            return at(
                    "in-flight",
                    "ack-uncommitted",
                    "Was acknowledged on " + backlog.definition() + " by " + who
                            + " in a transaction that is still open, and is consumed when that commits.");
        }
        Subscriber holder = delivery.subscriber;
        String state;
        if (delivery.retried) {
            state = "its client has rolled it back " + times(entry.attempts().deliveries())
                    + " and retries it by itself, which pauses that whole consumer unless it has maximumRedeliveries=0 or nonBlockingRedelivery=true";
        } else if (holder.activity.lastAckMs == 0 && holder.activity.lastPullMs == 0) {
            state = "that consumer has " + holder.heldCount() + " in its buffer and has never acknowledged anything,"
                    + " so check that its connection was started with start()";
        } else {
            state = "that consumer has " + holder.heldCount() + " in its buffer and " + lastAck(holder.activity);
        }
        return at(
                "in-flight",
                "held-by-consumer",
                "Has been held on " + backlog.definition() + " by " + name(holder) + " for "
                        + duration(nowMs - delivery.dispatchedAtMs)
                        + "; " + state + ". It moves when that consumer acknowledges it or disconnects"
                        + (delivery.group.isNamed() ? ", or an operator releases its group." : "."));
    }

    private Whereabouts waiting() {
        Group group = dispatcher.groups.chainOf(position);
        long heldBack = dispatcher.retries.holds(position) || group == null ? position : group.head;
        boolean backingOff = dispatcher.retries.holds(heldBack);
        if (backingOff && backlog.notBeforeMs(heldBack) == Change.AttemptEnded.PARKED) {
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
                    + duration(backlog.notBeforeMs(heldBack) - nowMs) + ".";
            return heldBack == position
                    ? waiting("retry-backoff", "Waits on " + backlog.definition() + " because it " + retry)
                    : behind(headId, "which " + retry);
        }
        return waitingForConsumer(group);
    }

    private Whereabouts waitingForConsumer(Group group) {
        Seat seat = group.owner;
        Subscriber owner = seat == null ? null : seat.subscriber;
        Whereabouts outage = group.isNamed() && group.loans > 0
                ? outage(group.lentTo)
                : dispatcher.hasSubscribers() ? null : outage(null);
        if (outage != null) {
            return outage;
        }
        if (dispatcher.groups.obstacle(group) == GroupTable.Obstacle.DRAINING) {
            Delivery earlier = seat == null ? null : seat.oldestOf(group);
            return behind(
                    earlier == null || earlier.id == null ? "an earlier message" : earlier.id.toString(),
                    "which "
                            + (group.loans > 0
                                    ? "another broker"
                                    : owner == null ? "a prepared transaction" : name(owner))
                            + " holds; it goes out once that is settled.");
        }
        if (!dispatcher.hasSubscribers() && SystemQueues.isMediationPoint(dispatcher.destination())) {
            String mediation = dispatcher.policy.route().mediation();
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
                    ? waiting(
                            "subscriber-offline",
                            "Waits on " + backlog.definition()
                                    + " because its subscriber is offline, until that connects.")
                    : waiting(
                            "no-consumer",
                            "Waits on " + backlog.definition() + " because it has no consumer, until one connects.");
        }
        List<Subscriber> willing = dispatcher.roster.all().stream()
                .filter(dispatcher.roster::isActive)
                .map(each -> each.subscriber)
                .filter(each -> each.sieve.selects(backlog, position, message()))
                .toList();
        if (willing.isEmpty()) {
            return waiting(
                    "no-matching-consumer",
                    "Waits on " + backlog.definition()
                            + " because no consumer's selector matches it, until a consumer connects whose selector does.");
        }
        if (dispatcher.isHalted()) {
            return waiting(
                    "consumers-full",
                    "Waits on " + backlog.definition() + " because its exclusive consumer " + name(willing.get(0))
                            + " starts only once what the consumer before it holds is settled.");
        }
        if (group.isNamed() && group.head != position) {
            return behind(headId, "which waits too" + (owner == null ? "." : ": " + busy(owner) + "."));
        }
        Subscriber example = owner != null && owner.isOpen() ? owner : willing.get(0);
        String others = owner != null
                ? "its group " + message().group() + " belongs to one consumer, and "
                : willing.size() > 1 ? "none of its " + willing.size() + " consumers has room; for one, " : "";
        return waiting(
                "consumers-full", "Waits on " + backlog.definition() + " because " + others + busy(example) + ".");
    }

    private String busy(Subscriber subscriber) {
        Activity activity = subscriber.activity;

        return name(subscriber) + " "
                + switch (subscriber.obstacle(entry.attempts())) {
                    case NOT_PULLING ->
                        activity.lastPullMs == 0
                                ? "has a prefetch of 0 and has never pulled a message"
                                : "has a prefetch of 0 and last pulled " + duration(nowMs - activity.lastPullMs)
                                        + " ago";
                    case FULL ->
                        "has " + count(subscriber.heldCount(), "message") + " in its buffer, which is full, and "
                                + lastAck(activity);
                    case SOCKET_BEHIND -> "is not reading its connection fast enough";
                    case ISOLATING -> "gets messages that were in hand at repeated failures one at a time";
                    case NONE ->
                        dispatcher.engine.gate.outbound.isSpentFor(entry.size())
                                ? "has to wait for the memory that other consumers' messages take on their way out"
                                : "is being given older messages first";
                };
    }

    private String lastAck(Activity activity) {
        return activity.lastAckMs == 0
                ? "has never acknowledged anything"
                : "has sent no ack for " + duration(nowMs - activity.lastAckMs);
    }

    private String failed(long at) {
        int charged = backlog.entries().attempts(at).charged();
        return charged == 0 ? "failed as part of a batch" : "failed " + times(charged);
    }

    private Whereabouts behind(String earlier, String rest) {
        return waiting(
                "behind-group-head",
                "Waits on " + backlog.definition() + " behind " + earlier + " in group "
                        + message().group() + ", " + rest);
    }

    private Message message() {
        return content.message();
    }

    private Whereabouts waiting(String reason, String sentence) {
        return at("waiting", reason, sentence);
    }

    /** A message on a system queue, or on a subscription by pattern, is shown at the destination that it is for. */
    private Whereabouts at(String state, String reason, String sentence) {
        BacklogDefinition it = backlog.definition();
        return new Whereabouts(backlog.id(), content.destination(), it.clientId(), it.name(), state, reason, sentence);
    }

    static String name(Subscriber subscriber) {
        ClientInfo client = subscriber.client.info;
        String id = subscriber.subscription.consumerId();
        boolean ownName = !id.startsWith(client.clientId());
        return "consumer " + id + (ownName ? " of client " + client.clientId() : "") + " at " + client.address();
    }

    private static Whereabouts at(Backlog backlog, String state, String reason, String sentence) {
        BacklogDefinition it = backlog.definition();
        return new Whereabouts(backlog.id(), it.destination(), it.clientId(), it.name(), state, reason, sentence);
    }
}
