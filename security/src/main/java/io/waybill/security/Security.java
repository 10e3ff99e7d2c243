package io.waybill.security;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The broker's users. Any thread may call it, and no call blocks. */
public interface Security extends AutoCloseable {

    /** For a broker without users: everybody is who they say, and may do everything. */
    Security NONE = new Security() {
        @Override
        public boolean isOn() {
            return false;
        }

        @Override
        public long loginTimeoutMs() {
            return Long.MAX_VALUE;
        }

        @Override
        public CompletableFuture<Identity> logIn(Credentials credentials) {
            return CompletableFuture.completedFuture(Identity.unchecked(credentials.user()));
        }

        @Override
        public Optional<Identity> actAs(String user) {
            return Optional.of(Identity.unchecked(user));
        }

        @Override
        public void close() {}
    };

    boolean isOn();

    /** How long a connection may stay without a login, if this is on. */
    long loginTimeoutMs();

    /** Completes at once or on any thread. A wrong login fails with a {@link LoginFailure}, after a delay. */
    CompletableFuture<Identity> logIn(Credentials credentials);

    /** Without a password, for what the configuration itself runs under a user's name. Empty if there is no such user. */
    Optional<Identity> actAs(String user);

    @Override
    void close();
}
