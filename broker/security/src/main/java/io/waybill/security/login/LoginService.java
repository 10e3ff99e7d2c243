package io.waybill.security.login;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.CompletableFuture.supplyAsync;

import io.waybill.core.port.Rights;
import io.waybill.security.Credentials;
import io.waybill.security.Identity;
import io.waybill.security.LoginFailure;
import io.waybill.security.Security;
import io.waybill.security.UserAccount;
import io.waybill.security.UserEntry;
import io.waybill.security.jaas.JaasDomain;
import io.waybill.security.settings.SecuritySettings;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The security of a broker that has users: it finds who checks a login, and gives the account its rights. */
public final class LoginService implements Security {

    private final SecuritySettings settings;
    private final Map<String, ListedUser> listed = new HashMap<>();
    private final IdentityFactory identities;
    private final LoginThreads threads = new LoginThreads();
    private final LoginThrottle throttle = new LoginThrottle(threads, this::check);

    private LoginService(SecuritySettings settings) {
        this.settings = settings;
        identities = new IdentityFactory(settings, new RevocationWatcher(threads));
        settings.users().forEach(user -> listed.put(user.account().name(), new ListedUser(user)));
    }

    public static Security of(SecuritySettings settings) {
        return settings.isOn() ? new LoginService(settings) : Security.NONE;
    }

    @Override
    public boolean isOn() {
        return true;
    }

    @Override
    public long loginTimeoutMs() {
        return settings.loginTimeoutMs();
    }

    @Override
    public CompletableFuture<Identity> logIn(Credentials credentials) {
        if (credentials.certificates().isEmpty() && takesOnlyCertificates()) {
            return failedFuture(LoginFailure.withoutCertificate());
        }
        if (!credentials.isEmpty()) {
            return throttle.attempt(credentials).thenApply(identities::of);
        }
        // Nothing is being guessed, and many HTTP clients send a password only once they have been refused.
        return check(credentials)
                .thenCompose(account -> account.map(identities::of)
                        .map(CompletableFuture::completedFuture)
                        .orElseGet(() -> failedFuture(LoginFailure.invalid(credentials))));
    }

    @Override
    public CompletableFuture<Boolean> isCurrent(Identity earlier) {
        UserEntry entry = IdentityFactory.entryOf(earlier);
        return entry == null
                ? completedFuture(true)
                : supplyAsync(() -> !earlier.rights().isRevoked() && entry.isUnchanged(), threads.modules());
    }

    private boolean takesOnlyCertificates() {
        return listed.isEmpty() && settings.anonymous() == null && settings.passwordDomain() == null;
    }

    private CompletableFuture<Optional<UserAccount>> check(Credentials credentials) {
        ListedUser user = listed.get(credentials.user());
        if (user != null) {
            return credentials.password() == null
                    ? completedFuture(Optional.empty())
                    : user.hasPassword(credentials.password(), threads.hashers())
                            .thenApply(right -> right ? Optional.of(user.account()) : Optional.empty());
        }
        JaasDomain byCertificate = settings.certificateDomain();
        if (byCertificate != null && !credentials.certificates().isEmpty()) {
            return supplyAsync(() -> byCertificate.logIn(credentials.certificates()), threads.modules());
        }
        if (settings.anonymous() != null && credentials.user() == null && credentials.password() == null) {
            return completedFuture(Optional.of(settings.anonymous()));
        }
        JaasDomain byPassword = settings.passwordDomain();
        return byPassword == null
                ? completedFuture(Optional.empty())
                : supplyAsync(() -> byPassword.logIn(credentials.user(), credentials.password()), threads.modules());
    }

    @Override
    public Optional<Identity> actAs(String user) {
        return lookUp(user).map(identities::of);
    }

    @Override
    public Rights ofOwnBridge(@Nullable String user) {
        return Optional.ofNullable(user)
                .flatMap(this::lookUp)
                .map(identities::ofOwnBridge)
                .orElse(Rights.ALL);
    }

    private Optional<UserAccount> lookUp(String user) {
        return Optional.ofNullable(listed.get(user))
                .map(ListedUser::account)
                .or(() -> Optional.ofNullable(settings.anonymous())
                        .filter(anonymous -> anonymous.name().equals(user)))
                .or(() -> Stream.of(settings.passwordDomain(), settings.certificateDomain())
                        .filter(Objects::nonNull)
                        .flatMap(domain -> domain.lookUp(user).stream())
                        .findFirst());
    }

    @Override
    public void close() {
        threads.close();
    }
}
