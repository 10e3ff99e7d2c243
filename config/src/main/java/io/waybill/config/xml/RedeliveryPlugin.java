package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.PolicyDraft;
import io.waybill.config.settings.RetryKeys;
import io.waybill.config.settings.Settings;
import io.waybill.config.settings.Text;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Turns each policy of {@code <redeliveryPlugin>} into a retry policy with the same attempts and waits. */
final class RedeliveryPlugin {

    // ActiveMQ's defaults, and its value for "no limit".
    private static final int REDELIVERIES = 6;
    private static final int DELAY_MS = 1000;
    private static final double MULTIPLIER = 5;
    private static final int NO_LIMIT = -1;

    private final Placeholders placeholders;
    private final Settings settings;

    RedeliveryPlugin(Placeholders placeholders, Settings settings) {
        this.placeholders = placeholders;
        this.settings = settings;
    }

    void read(Element broker) throws ConfigException {
        EntryTargets targets = new EntryTargets(placeholders, settings);
        for (Element map : broker.at("plugins/redeliveryPlugin/redeliveryPolicyMap/redeliveryPolicyMap")) {
            for (Element policy : map.at("defaultEntry/redeliveryPolicy")) {
                targets.addForAll(edits(policy));
            }
            for (Element policy : map.at("redeliveryPolicyEntries/redeliveryPolicy")) {
                targets.add(policy, edits(policy));
            }
        }
    }

    private List<Consumer<PolicyDraft>> edits(Element policy) throws ConfigException {
        int redeliveries = placeholders.number(policy, "maximumRedeliveries", NO_LIMIT, REDELIVERIES);
        int attempts = redeliveries == NO_LIMIT ? RetryKeys.UNLIMITED_ATTEMPTS : redeliveries + 1;
        long firstMs = placeholders.number(policy, "initialRedeliveryDelay", 1, DELAY_MS);
        long laterMs = placeholders.number(policy, "redeliveryDelay", 1, DELAY_MS);
        double multiplier = multiplier(policy);
        long maxMs;
        if (multiplier > 1) {
            int statedMs = placeholders.number(policy, "maximumRedeliveryDelay", NO_LIMIT, NO_LIMIT);
            maxMs = statedMs == NO_LIMIT ? Text.MAX_DURATION_MS : Math.max(statedMs, Math.max(firstMs, laterMs));
        } else if (laterMs > firstMs) {
            // One step that reaches the cap gives a first wait and then a steady, longer one.
            maxMs = laterMs;
            multiplier = Math.ceil((double) laterMs / firstMs);
        } else {
            maxMs = Text.MAX_DURATION_MS;
            if (laterMs < firstMs && attempts > 2) {
                settings.warn(
                        policy.place(),
                        "a wait never shrinks, so each is the initialRedeliveryDelay of " + firstMs + " ms");
            }
        }
        RetryKeys keys = new RetryKeys(
                Optional.of(attempts),
                Optional.of(firstMs),
                Optional.of(multiplier),
                Optional.of(maxMs),
                Optional.empty());
        return List.of(draft -> draft.retry(keys));
    }

    private double multiplier(Element policy) throws ConfigException {
        if (!placeholders.isTrue(policy, "useExponentialBackOff", false)) {
            return 1;
        }
        Optional<Text> stated = placeholders.attribute(policy, "backOffMultiplier");
        return stated.isPresent() ? stated.get().asFactor() : MULTIPLIER;
    }
}
