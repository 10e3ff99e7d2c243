package io.waybill.security.login;

import io.waybill.core.message.Destination;
import io.waybill.core.port.Rights;
import io.waybill.security.Account;
import io.waybill.security.Identity;
import io.waybill.security.settings.SecuritySettings;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Gives an account its rights. Accounts with the same groups share them. */
final class Identities {

    private static final int MAX_SHARED = 256;
    private static final Destination EVERY_QUEUE = Destination.queue(">");

    /** Never {@link Rights#ALL}, even where nothing is limited: that would leave messages without their user's name. */
    private record UserRights(@Nullable GroupRights limits, boolean mayRelay, boolean vouchesForSenders)
            implements Rights {

        @Override
        public boolean allows(Right right, Destination destination) {
            return limits == null || limits.allows(right, destination);
        }
    }

    private final SecuritySettings settings;
    private final Map<Set<String>, GroupRights> shared = new ConcurrentHashMap<>();

    Identities(SecuritySettings settings) {
        this.settings = settings;
    }

    Identity of(Account account) {
        GroupRights limits = limitsOf(account.groups());
        Rights rights = new UserRights(limits, false, false);
        boolean operator = rights.allows(Rights.Right.ADMIN, EVERY_QUEUE);
        Set<String> relayGroups = settings.relayGroups();
        // Being an operator is not trust enough: without rights, and in many files with them, every user is one.
        boolean named = relayGroups != null && GroupRights.overlap(relayGroups, account.groups());
        boolean relays = relayGroups == null ? operator : named;
        return new Identity(
                account.name(),
                rights,
                relays ? Optional.of(new UserRights(limits, true, named)) : Optional.empty(),
                operator);
    }

    Rights ofOwnBridge(Account account) {
        return new UserRights(limitsOf(account.groups()), true, true);
    }

    private @Nullable GroupRights limitsOf(Set<String> groups) {
        var grants = settings.grants();
        if (grants == null) {
            return null;
        }
        if (shared.size() > MAX_SHARED) {
            shared.clear();
        }
        return shared.computeIfAbsent(groups, unused -> new GroupRights(grants, groups));
    }
}
