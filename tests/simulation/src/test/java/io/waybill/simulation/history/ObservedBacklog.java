package io.waybill.simulation.history;

import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPolicy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A queue or one subscription, as its consumers know it. */
public final class ObservedBacklog {

    public enum Kind {
        QUEUE,
        DEAD_LETTERS,
        DURABLE_SUBSCRIPTION,
        PLAIN_SUBSCRIPTION,
        TEMPORARY_QUEUE
    }

    public static final long NOT_YET = Long.MAX_VALUE;

    public final Kind kind;
    public final String name;
    public final Destination destination;
    public final DestinationPolicy policy;
    /** Its consumers, until they hold nothing and are closed. */
    public final List<ObservedConsumer> consumers = new ArrayList<>();

    /** When an operator last asked for each group to be retried. */
    public final Map<String, Long> forgivenAt = new HashMap<>();

    /** A subscription's, or null. */
    public String selector;

    public boolean retroactive;
    /** When a client first asked for it. */
    public long askedForAt;

    public long askedForAtMs;
    /** When a temporary queue was certainly gone. */
    public long goneSince = NOT_YET;
    /** An operator may have taken messages from it that were never delivered. */
    public boolean operatorRemoved;
    /** What is first sent after this moment is owed to it. */
    public long existsSince;
    /** Its owner has given it up, with whatever it holds. */
    public boolean abandoned;

    private final Map<String, List<ExpectedCopy>> byGroup = new HashMap<>();

    ObservedBacklog(Kind kind, String name, Destination destination, DestinationPolicy policy) {
        this.kind = kind;
        this.name = name;
        this.destination = destination;
        this.policy = policy;
        this.existsSince = destination.isTopic() ? NOT_YET : 0;
    }

    /** Whether a restart must keep the message here. */
    public boolean keeps(ObservedMessage sent) {
        return sent.message.persistent() && kind != Kind.PLAIN_SUBSCRIPTION && kind != Kind.TEMPORARY_QUEUE;
    }

    public boolean isThere() {
        return existsSince != NOT_YET && !abandoned;
    }

    public boolean isMeantFor(ObservedMessage sent) {
        return destination.equals(sent.message.destination())
                && existsSince < sent.firstSentAt
                && sent.matches(selector)
                && !abandoned;
    }

    /** Whether a message that does not expire can rightly leave it without a delivery. */
    public boolean mayLoseUnseen() {
        return operatorRemoved || policy.failures().atMostOnce();
    }

    /** What has been delivered of a group, or with null of no group. */
    public List<ExpectedCopy> copiesOf(String group) {
        return byGroup.computeIfAbsent(group, unused -> new ArrayList<>());
    }

    @Override
    public String toString() {
        return name;
    }
}
