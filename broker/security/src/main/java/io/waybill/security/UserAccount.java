package io.waybill.security;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A user's name, and the groups that rights are granted to.
 *
 * @param entry null unless the user has logged in and stands in a file, which can change while the broker runs
 */
public record UserAccount(
        String name, Set<String> groups, @Nullable UserEntry entry) {

    public UserAccount(String name, Set<String> groups) {
        this(name, groups, null);
    }

    public UserAccount {
        groups = Set.copyOf(groups);
    }
}
