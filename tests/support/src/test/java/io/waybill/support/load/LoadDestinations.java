package io.waybill.support.load;

import io.waybill.support.history.MessageSource;
import io.waybill.support.history.MessageSource.Policy;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/**
 * The queues and the topic of one load, all under one prefix. Each kind of queue comes twice, so that most
 * transactions compete only with transactions: a plain ack is never confirmed, and could hide what a commit did.
 */
record LoadDestinations(String prefix) {
    static final String TOPIC = "topic://";
    static final List<Policy> QUEUE_POLICIES = List.of(Policy.STICKY, Policy.STRICT, Policy.UNGROUPED);

    MessageSource queue(Policy policy, boolean forTransactions) {
        return named((forTransactions ? "commits-" : "acks-") + policy.name().toLowerCase(Locale.ROOT), policy);
    }

    /** It has one consumer, which so gets back all that it held when its link broke. */
    MessageSource solo(int number) {
        return named("solo" + number + "-strict", Policy.STRICT);
    }

    /** It has two consumers, so the first to reconnect gets its own messages back among the other's. */
    MessageSource pair() {
        return named("pair-ungrouped", Policy.UNGROUPED);
    }

    MessageSource lagging() {
        return named("lagging", Policy.LAGS);
    }

    MessageSource failing() {
        return named("failing", Policy.ALWAYS_FAILS);
    }

    String topic() {
        return TOPIC + prefix + ".topic";
    }

    MessageSource subscription(String name) {
        return new MessageSource(name, topic(), Policy.STICKY);
    }

    /** Few go to the topic, since each of those is delivered many times. */
    String any(SplittableRandom random) {
        return switch (random.nextInt(24)) {
            case 0 -> topic();
            case 1, 2 -> lagging().destination();
            case 3, 4, 5, 6 -> solo(random.nextInt(2)).destination();
            case 7, 8, 9 -> pair().destination();
            default ->
                queue(QUEUE_POLICIES.get(random.nextInt(QUEUE_POLICIES.size())), random.nextInt(5) < 3)
                        .destination();
        };
    }

    boolean isGrouped(String destination) {
        return !destination.endsWith("-ungrouped")
                && !destination.equals(failing().destination());
    }

    private MessageSource named(String name, Policy policy) {
        return new MessageSource(prefix + "." + name, prefix + "." + name, policy);
    }
}
