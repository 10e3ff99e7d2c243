package io.waybill.core.engine.admin;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.engine.feature.xa.XaBranches;
import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.engine.runtime.Capacity;
import io.waybill.core.engine.runtime.Gate;
import io.waybill.core.engine.runtime.MessageLoader;
import io.waybill.core.engine.session.ConsumerActivity;
import io.waybill.core.engine.session.EngineDelivery;
import io.waybill.core.engine.session.EngineSession;
import io.waybill.core.engine.session.EngineSubscriber;
import io.waybill.core.engine.session.FlowControl;
import io.waybill.core.engine.session.SessionRegistry;
import io.waybill.core.message.Destination;
import io.waybill.core.port.Rights;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BacklogKind;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Destinations;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Ledger;
import io.waybill.core.status.BacklogStatus;
import io.waybill.core.status.BranchStatus;
import io.waybill.core.status.BrokerFigures;
import io.waybill.core.status.ConnectionStatus;
import io.waybill.core.status.ConsumerStatus;
import io.waybill.core.status.DeadLetterCause;
import io.waybill.core.status.DestinationFigures;
import io.waybill.core.status.GroupPage;
import io.waybill.core.status.Holder;
import io.waybill.core.status.LedgerStatus;
import io.waybill.core.status.MessageLocation;
import io.waybill.core.status.MessagePage;
import io.waybill.core.status.Stall;
import io.waybill.core.status.SubscriberFigures;
import io.waybill.core.status.TopicStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What an operator can see. It changes nothing. A callback runs on the engine's thread, at once or in a later turn. */
public final class Inspector {

    private final BrokerState state;
    private final Gate gate;
    private final MessageLoader loader;
    private final Capacity capacity;
    private final Dispatchers dispatchers;
    private final SessionRegistry sessions;
    private final XaBranches xa;
    private final Stalls stalls;
    private final Gauges gauges;
    private final Listings listings;
    private final HeldSearches searches;

    Inspector(
            BrokerState state,
            Gate gate,
            MessageLoader loader,
            Capacity capacity,
            Dispatchers dispatchers,
            SessionRegistry sessions,
            XaBranches xa,
            Stalls stalls,
            Gauges gauges,
            Listings listings,
            HeldSearches searches) {
        this.state = state;
        this.gate = gate;
        this.loader = loader;
        this.capacity = capacity;
        this.dispatchers = dispatchers;
        this.sessions = sessions;
        this.xa = xa;
        this.stalls = stalls;
        this.gauges = gauges;
        this.listings = listings;
        this.searches = searches;
    }

    /** Those that are not temporary, oldest first. */
    public List<BacklogStatus> queues() {
        return backlogs(definition -> definition.destination().kind() == Destination.Kind.QUEUE);
    }

    /** The durable ones. */
    public List<BacklogStatus> subscriptions() {
        return backlogs(definition -> definition.name() != null);
    }

    public List<TopicStatus> topics() {
        return state.destinations().topics().stream().map(this::topic).toList();
    }

    public List<ConsumerStatus> consumers() {
        return sessions.all().stream()
                .flatMap(client -> client.subscribers().stream())
                .map(Inspector::consumer)
                .toList();
    }

    /** An operator sees all, and anybody else their own. */
    public List<ConnectionStatus> connections(@Nullable String user, Rights rights) {
        return sessions.all().stream()
                .filter(client -> rights.isOperator()
                        || Objects.equals(user, client.context().client().user()))
                .map(client -> connection(client, rights))
                .toList();
    }

    /** The XA branches that are in doubt, oldest first. */
    public List<BranchStatus> branches() {
        return xa.inDoubt();
    }

    public List<Stall> stalls(Rights rights) {
        return stalls.shownTo(rights);
    }

    /** What counts against the broker's own memory and disk limits, or the share of the readable destinations. */
    public Holder totals(Rights rights) {
        if (rights.seesTotals()) {
            return new Holder("broker", loader.memoryBytes(), state.totals().diskBytes());
        }
        List<Backlog> readable = state.backlogs().all().stream()
                .filter(backlog -> backlog.depth() > 0
                        && Stalls.mayRead(rights, backlog.definition().destination()))
                .toList();
        return new Holder(
                "broker",
                readable.stream().mapToLong(backlog -> backlog.bytes(false)).sum(),
                readable.stream().mapToLong(backlog -> backlog.bytes(true)).sum());
    }

    /** The queues and topics of applications, for {@link #figures(Destination)}. */
    public List<Destination> destinations() {
        return gauges.destinations();
    }

    /** Null if there is no such queue or topic. */
    public @Nullable DestinationFigures figures(Destination destination) {
        return gauges.figures(destination);
    }

    public List<SubscriberFigures> subscribers(Destination destination) {
        return gauges.subscribers(destination);
    }

    public BrokerFigures figures(@Nullable String user, Rights rights) {
        boolean whole = rights.seesTotals();
        Holder used = totals(rights);
        int connections =
                whole ? sessions.all().size() : connections(user, rights).size();
        return new BrokerFigures(
                connections,
                whole ? sessions.sinceStart() : connections,
                used.memoryBytes(),
                used.diskBytes(),
                whole ? capacity.diskRoomBytes() : Long.MAX_VALUE,
                // A full disk refuses everybody's sends, so it is no secret.
                stalls.all().stream()
                        .filter(stall ->
                                whole || stall.destination() == null || Stalls.mayRead(rights, stall.destination()))
                        .map(Stall::kind)
                        .distinct()
                        .toList());
    }

    public List<Holder> biggestHolders(Rights rights) {
        return stalls.biggestHolders(rights);
    }

    /** At most 1,000, and fewer if their oldest messages are large. */
    public void groups(Destination queue, int limit, Consumer<GroupPage> done) throws Refusal {
        listings.groups(dispatchers.requireQueue(queue), limit, done);
    }

    /** From a position on, which is 0 for the first page. At most 1,000, and fewer if they are large. */
    public void messages(Destination queue, long fromPosition, int limit, Consumer<MessagePage> done) throws Refusal {
        listings.messages(dispatchers.requireQueue(queue), fromPosition, limit, done);
    }

    /** Groups the oldest 100,000 messages of a dead-letter queue. */
    public void deadLetters(Destination queue, Consumer<List<DeadLetterCause>> done) throws Refusal {
        listings.deadLetters(dispatchers.requireQueue(queue), done);
    }

    /**
     * One answer for each backlog that holds the message of that record, or is to get it at a commit. A topic's history
     * counts as one, with neither client id nor subscription.
     */
    public void explain(long messageSequence, Consumer<List<MessageLocation>> done) {
        listings.explain(messageSequence, done);
    }

    /** Shows the filter what it wants of all backlogs and open transactions, in bounded steps. */
    public void search(HeldFilter filter, Runnable done) {
        searches.start(filter, done);
    }

    /** Runs once all that is decided so far is committed. */
    public void whenLogged(Runnable action) {
        gate.whenLogged(action);
    }

    private List<BacklogStatus> backlogs(Predicate<BacklogDefinition> which) {
        return state.backlogs().all().stream()
                .filter(backlog -> which.test(backlog.definition()))
                .map(this::backlog)
                .toList();
    }

    private BacklogStatus backlog(Backlog backlog) {
        BacklogDefinition definition = backlog.definition();
        Dispatcher dispatcher = dispatchers.of(backlog);
        long oldest = dispatcher.firstHereFrom(0);
        return new BacklogStatus(
                definition.destination(),
                definition.clientId(),
                definition.name(),
                definition.selector(),
                dispatcher.depthHere(),
                dispatcher.unsettled() - dispatcher.holds().awayCount(),
                dispatcher.consumers().all().size(),
                dispatcher.retries().backingOffCount(),
                dispatcher.groups().readyCount(),
                dispatcher.retries().parkedCount(),
                dispatcher.retries().quarantined().size(),
                oldest == Entries.NONE ? 0 : backlog.entries().get(oldest).storedAtMs(),
                backlog.bytes(false),
                backlog.bytes(true),
                state.destinations().isSendPaused(definition.destination()),
                dispatcher.isPaused(),
                new LedgerStatus(
                        backlog.ledger().arrived(),
                        dispatcher.depthHere(),
                        backlog.ledger()
                                .linesWith(Reason.FORWARDED, dispatcher.holds().awayCount())));
    }

    private TopicStatus topic(Destination topic) {
        Destinations destinations = state.destinations();
        List<Ledger> ledgers = new ArrayList<>();
        Ledger past = destinations.past(topic);
        if (past != null) {
            ledgers.add(past);
        }
        int subscriptions = 0;
        int consumers = 0;
        long held = 0;
        long retained = 0;
        for (Backlog backlog : state.backlogs().of(topic)) {
            ledgers.add(backlog.ledger());
            held += backlog.depth();
            consumers += dispatchers.of(backlog).consumers().all().size();
            if (backlog.kind() == BacklogKind.HISTORY) {
                retained = backlog.depth();
            } else {
                subscriptions++;
            }
        }
        Ledger sum = Ledger.sumOf(ledgers);
        return new TopicStatus(
                topic,
                subscriptions,
                consumers,
                retained,
                destinations.isSendPaused(topic),
                destinations.isReceivePaused(topic),
                new LedgerStatus(sum.arrived(), held, sum.lines()));
    }

    private static ConsumerStatus consumer(EngineSubscriber subscriber) {
        Subscription asked = subscriber.subscription();
        ClientInfo client = subscriber.session().client();
        ConsumerActivity activity = subscriber.activity();
        EngineDelivery oldest = subscriber.oldest();
        return new ConsumerStatus(
                asked.consumerId(),
                asked.destination(),
                asked.durableName(),
                client.clientId(),
                client.address(),
                client.user(),
                asked.selector(),
                subscriber.credit().prefetch(),
                asked.exclusive(),
                subscriber.credit().held(),
                subscriber.groupsOwned(),
                activity.acknowledged(),
                activity.joinedAtMs(),
                activity.lastAckMs(),
                activity.lastPullMs(),
                oldest == null ? 0 : oldest.dispatchedAtMs());
    }

    private static ConnectionStatus connection(EngineSession client, Rights asker) {
        FlowControl flowControl = client.context().flowControl();
        FlowControl.Blockage blockage = flowControl.blockage();
        String blockedBy = blockage == null
                ? null
                : Stalls.mayRead(asker, blockage.destination())
                        ? blockage.why()
                        : "a queue or subscription that takes its messages is full";
        return new ConnectionStatus(
                client.context().client().connectionId(),
                client.context().client().clientId(),
                client.context().client().address(),
                client.context().client().user(),
                client.connectedAtMs(),
                client.subscribers().size(),
                flowControl.sent(),
                blockedBy,
                blockage == null ? 0 : blockage.sinceMs());
    }
}
