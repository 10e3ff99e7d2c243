package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.tree.ConfigNode;
import io.waybill.config.tree.Mapping;
import io.waybill.core.policy.DeadLetterPolicy;

/** Turns a dead-letter strategy into the key {@code dead-letter}. */
final class DeadLetterStrategy {

    private static final String KEY = "dead-letter";

    private DeadLetterStrategy() {}

    static void translate(Element strategy, String kind, Mapping entry) throws ConfigException {
        Mapping keys = new Mapping(strategy.place());
        switch (strategy.name()) {
            case "sharedDeadLetterStrategy" -> shared(strategy, keys);
            case "individualDeadLetterStrategy" -> individual(strategy, kind, keys);
            case "discarding", "discardingDeadLetterStrategy" -> keys.put("discard", "true");
            default -> {
                strategy.unsupported("dead letters go to ActiveMQ.DLQ");
                return;
            }
        }
        strategy.applied(KEY);
        if (!strategy.isTrue("processExpired", true)) {
            keys.put("expired", "false");
        }
        if (strategy.isTrue("processNonPersistent", false)) {
            keys.put("non-persistent", "true");
        }
        keys.put("expires-after", strategy.millis("expiration"));
        ConfigNode onlyTheName = keys.values().size() == 1 ? keys.values().get("queue") : null;
        entry.put(KEY, onlyTheName != null ? onlyTheName : keys);
    }

    private static void shared(Element strategy, Mapping keys) throws ConfigException {
        keys.put("queue", DeadLetterPolicy.DEFAULT.queue().name());
        keys.put("queue", strategy.take("deadLetterQueue"));
        for (Element queue : strategy.at("deadLetterQueue/queue")) {
            keys.put("queue", queue.require("physicalName"));
        }
    }

    private static void individual(Element strategy, String kind, Mapping keys) {
        keys.put("prefix", kind.equals("queue") ? "ActiveMQ.DLQ.Queue." : "ActiveMQ.DLQ.Topic.");
        keys.put("prefix", strategy.take(kind + "Prefix"));
        keys.put("suffix", strategy.take(kind + "Suffix"));
    }
}
