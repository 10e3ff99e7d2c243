package io.waybill.bridge;

import org.jspecify.annotations.Nullable;

/** What a bridge's sending half shows to the peer. */
record Login(@Nullable String user, @Nullable String password) {
    static final Login NONE = new Login(null, null);

    @Override
    public String toString() {
        return String.valueOf(user); // Never the password.
    }
}
