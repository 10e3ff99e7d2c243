package io.waybill.config.yaml;

import static io.waybill.core.policy.DestinationPolicy.UNLIMITED;

import io.waybill.config.ConfigException;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.DeadLetterPolicy;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The value of {@code dead-letter}. */
final class DeadLetterSection {

    private static final List<String> KEYS =
            List.of("queue", "prefix", "suffix", "discard", "expired", "non-persistent", "expires-after");

    private DeadLetterSection() {}

    /** Gives a function, since the queue may be named after the destination that the message came from. */
    static Function<Destination, DeadLetterPolicy> read(SettingValue value, Destination.Kind kind)
            throws ConfigException {
        if (!value.isSection()) {
            DeadLetterPolicy policy = new DeadLetterPolicy(value.text().asQueue());
            return source -> policy;
        }
        Section section = value.section(KEYS);
        UnaryOperator<Destination> naming = naming(section, kind);
        boolean discard = section.read("discard", SettingValue::isTrue).orElse(false);
        boolean expired = section.read("expired", SettingValue::isTrue).orElse(true);
        boolean nonPersistent =
                section.read("non-persistent", SettingValue::isTrue).orElse(false);
        long expiresAfterMs =
                section.read("expires-after", SettingValue::limitMs).orElse(UNLIMITED);
        return source -> new DeadLetterPolicy(naming.apply(source), discard, expired, nonPersistent, expiresAfterMs);
    }

    private static UnaryOperator<Destination> naming(Section section, Destination.Kind kind) throws ConfigException {
        Optional<Destination> shared =
                section.read("queue", queue -> queue.text().asQueue());
        Optional<String> prefix = section.read("prefix", DeadLetterSection::affix);
        Optional<String> suffix = section.read("suffix", DeadLetterSection::affix);
        if (prefix.isEmpty() && suffix.isEmpty()) {
            return source -> shared.orElse(DeadLetterPolicy.DEFAULT.queue());
        }
        section.forbid("queue", "names one queue for all, so it excludes prefix and suffix");
        if (kind == Destination.Kind.QUEUE && (prefix.orElse("") + suffix.orElse("")).isEmpty()) {
            throw section.whole()
                    .place()
                    .error("with neither a prefix nor a suffix, a queue gets its own dead letters");
        }
        return source -> Destination.queue(prefix.orElse("") + source.name() + suffix.orElse(""));
    }

    private static String affix(SettingValue value) throws ConfigException {
        return value.text().value().isEmpty() ? "" : value.text().asQueue().name();
    }
}
