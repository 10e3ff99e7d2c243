package io.waybill.security;

import java.util.Set;

/** A user's name, and the groups that rights are granted to. */
public record Account(String name, Set<String> groups) {

    public Account {
        groups = Set.copyOf(groups);
    }
}
