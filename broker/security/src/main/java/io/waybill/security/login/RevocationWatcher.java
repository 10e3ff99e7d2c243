package io.waybill.security.login;

import io.waybill.core.text.OneLine;
import io.waybill.security.UserAccount;
import io.waybill.security.UserEntry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches the entries that users have logged in with, and revokes those logins when an entry is withdrawn. */
final class RevocationWatcher {

    private static final long PERIOD_MS = 500;
    private static final Logger LOG = LoggerFactory.getLogger(LoginService.class);

    /** Shared by every login with one entry. */
    static final class Watch {

        final UserEntry entry;
        private final String user;
        private volatile boolean revoked;

        private Watch(String user, UserEntry entry) {
            this.user = user;
            this.entry = entry;
        }

        boolean isRevoked() {
            return revoked;
        }
    }

    private final LoginThreads threads;
    private final Map<UserEntry, Watch> watches = new ConcurrentHashMap<>();
    private final AtomicBoolean started = new AtomicBoolean();

    RevocationWatcher(LoginThreads threads) {
        this.threads = threads;
    }

    /** Null for an account that cannot change while the broker runs. */
    @Nullable
    Watch watch(UserAccount account) {
        UserEntry entry = account.entry();
        if (entry == null) {
            return null;
        }
        if (!started.getAndSet(true)) {
            lookLater();
        }
        return watches.computeIfAbsent(entry, first -> new Watch(account.name(), entry));
    }

    private void lookLater() {
        threads.after(PERIOD_MS, () -> threads.modules().execute(this::look));
    }

    private void look() {
        try {
            for (Watch watch : List.copyOf(watches.values())) {
                if (watch.entry.isWithdrawn()) {
                    watches.remove(watch.entry);
                    watch.revoked = true;
                    LOG.info(
                            "Ending the logins of '{}', who was deleted, has another password or has lost a group",
                            OneLine.of(watch.user));
                }
            }
        } finally {
            lookLater();
        }
    }
}
