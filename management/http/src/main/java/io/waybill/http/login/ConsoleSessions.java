package io.waybill.http.login;

import io.waybill.security.Identity;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The console's logins, by the token in their cookie. They are kept in memory, and only the event loop touches them. */
final class ConsoleSessions {

    static final Duration LIFETIME = Duration.ofHours(12);

    /** One more ends that user's oldest, so that nobody can push others out. */
    static final int MAX_PER_USER = 32;

    private static final int MAX_SESSIONS = 4096;
    private static final int TOKEN_BYTES = 32;

    private record Session(Identity identity, long startedNs) {}

    private final Map<String, Session> oldestFirst = new LinkedHashMap<>();
    private final SecureRandom random = new SecureRandom();
    private final LongSupplier nanoClock;

    ConsoleSessions(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
    }

    /** Returns its token. */
    String begin(Identity identity) {
        List<String> own = oldestFirst.entrySet().stream()
                .filter(each -> Objects.equals(each.getValue().identity().user(), identity.user()))
                .map(Map.Entry::getKey)
                .toList();
        if (own.size() == MAX_PER_USER) {
            end(own.get(0));
        } else if (oldestFirst.size() == MAX_SESSIONS) {
            end(oldestFirst.keySet().iterator().next());
        }
        byte[] bytes = new byte[TOKEN_BYTES];
        random.nextBytes(bytes);
        String token = Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
        oldestFirst.put(token, new Session(identity, nanoClock.getAsLong()));
        return token;
    }

    @Nullable
    Identity find(String token) {
        Session session = oldestFirst.get(token);
        boolean live = session != null && nanoClock.getAsLong() - session.startedNs() < LIFETIME.toNanos();
        return session != null && live ? session.identity() : null;
    }

    void end(String token) {
        oldestFirst.remove(token);
    }
}
