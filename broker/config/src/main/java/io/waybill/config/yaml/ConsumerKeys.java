package io.waybill.config.yaml;

import io.waybill.config.ConfigException;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.ConsumerPolicy;
import io.waybill.core.policy.ConsumerPolicy.AckWatch;
import io.waybill.core.policy.ConsumerPolicy.DispatchStart;
import java.util.List;
import java.util.Optional;

/** The keys of an entry under {@code destinations} that make a {@link ConsumerPolicy}. One that is empty is left to broader entries. */
record ConsumerKeys(
        Optional<Integer> prefetch,
        Optional<Integer> durablePrefetch,
        Optional<Boolean> exclusive,
        Optional<DispatchStart> start,
        Optional<AckWatch> ackWatch,
        Optional<Long> removeOfflineAfterMs) {
    private static final List<String> START_KEYS = List.of("consumers", "delay");
    private static final long DEFAULT_START_DELAY_MS = 1000;

    static ConsumerKeys read(Section keys) throws ConfigException {
        if (keys.kind() == Destination.Kind.QUEUE) {
            keys.forbid("durable-prefetch", "is for topics; a queue has prefetch");
            keys.forbid("remove-offline-after", "is for topics; a queue has remove-idle-after");
        } else {
            keys.forbid("exclusive", "is for queues");
            keys.forbid("dispatch-after", "is for queues");
        }
        return new ConsumerKeys(
                keys.read("prefetch", ConsumerKeys::prefetch),
                keys.read("durable-prefetch", ConsumerKeys::prefetch),
                keys.read("exclusive", SettingValue::isTrue),
                keys.read("dispatch-after", ConsumerKeys::start),
                keys.read("ack-timeout-for", value -> value.oneOf(AckWatch.values())),
                keys.read("remove-offline-after", SettingValue::limitMs));
    }

    ConsumerPolicy over(ConsumerPolicy broader) {
        return new ConsumerPolicy(
                prefetch.orElse(broader.prefetch()),
                durablePrefetch.orElse(broader.durablePrefetch()),
                exclusive.orElse(broader.exclusive()),
                start.orElse(broader.start()),
                ackWatch.orElse(broader.ackWatch()),
                removeOfflineAfterMs.orElse(broader.removeOfflineAfterMs()));
    }

    private static int prefetch(SettingValue value) throws ConfigException {
        return value.is("none") ? ConsumerPolicy.CLIENTS_OWN : value.expanded().asNumberFrom(0);
    }

    private static DispatchStart start(SettingValue value) throws ConfigException {
        if (value.is("none")) {
            return DispatchStart.AT_ONCE;
        }
        Section keys = value.section(START_KEYS);
        if (keys.values().isEmpty()) {
            throw value.place().error("dispatch-after needs consumers, delay or both");
        }
        return new DispatchStart(
                keys.read("consumers", count -> count.expanded().asNumberFrom(1))
                        .orElse(Integer.MAX_VALUE),
                keys.read("delay", SettingValue::millis).orElse(DEFAULT_START_DELAY_MS));
    }
}
