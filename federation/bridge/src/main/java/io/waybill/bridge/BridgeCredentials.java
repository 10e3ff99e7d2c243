package io.waybill.bridge;

import org.jspecify.annotations.Nullable;

/** What a bridge's sending half shows to the peer. */
record BridgeCredentials(@Nullable String user, @Nullable String password) {
    static final BridgeCredentials NONE = new BridgeCredentials(null, null);

    @Override
    public String toString() {
        return String.valueOf(user); // Never the password.
    }
}
