package io.waybill.config.yaml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.RetryKeys;
import io.waybill.core.policy.RetryPolicy.Exhausted;
import java.util.List;
import java.util.Optional;

/** The value of {@code retry}. */
final class RetrySection {

    private static final List<String> KEYS = List.of("attempts", "delay", "multiplier", "max-delay", "then");

    private RetrySection() {}

    /** Empty for {@code none}. */
    static Optional<RetryKeys> read(SettingValue value) throws ConfigException {
        if (value.isNull()) {
            throw value.place().error("retry has no value; write {} for the defaults, or none");
        }
        if (value.is("none")) {
            return Optional.empty();
        }
        Section section = value.section(KEYS);
        RetryKeys keys = new RetryKeys(
                section.read("attempts", RetrySection::attempts),
                section.read("delay", delay -> delay.text().asMillis()),
                section.read("multiplier", multiplier -> multiplier.text().asFactor()),
                section.read("max-delay", delay -> delay.text().asMillis()),
                section.read("then", RetrySection::then));
        if (keys.maxDelayMs().orElse(Long.MAX_VALUE) < keys.delayMs().orElse(0L)) {
            throw section.placeOf("max-delay").error("max-delay is shorter than delay");
        }
        return Optional.of(keys);
    }

    private static int attempts(SettingValue value) throws ConfigException {
        return value.is("unlimited")
                ? RetryKeys.UNLIMITED_ATTEMPTS
                : value.text().asNumberFrom(1);
    }

    private static Exhausted then(SettingValue value) throws ConfigException {
        return value.oneOf(List.of("park", "dead-letter")).equals("park") ? Exhausted.PARK : Exhausted.DEAD_LETTER;
    }
}
