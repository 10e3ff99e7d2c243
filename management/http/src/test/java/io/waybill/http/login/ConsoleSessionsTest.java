package io.waybill.http.login;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.security.Identity;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConsoleSessionsTest {

    private long nowNs;
    private final ConsoleSessions sessions = new ConsoleSessions(() -> nowNs);

    @Test
    void aSessionEndsAfterItsLifetimeHoweverMuchItIsUsed() {
        String token = sessions.begin(Identity.unchecked("sam"));
        nowNs = ConsoleSessions.LIFETIME.toNanos() - 1;
        assertThat(sessions.find(token).user()).isEqualTo("sam");
        nowNs++;
        assertThat(sessions.find(token)).isNull();
    }

    @Test
    void tooManyLoginsEndOnlyThatUsersOldestSessions() {
        String other = sessions.begin(Identity.unchecked("ada"));
        List<String> own = Stream.generate(() -> sessions.begin(Identity.unchecked("sam")))
                .limit(ConsoleSessions.MAX_PER_USER + 1)
                .toList();

        assertThat(own).filteredOn(token -> sessions.find(token) == null).containsExactly(own.get(0));
        assertThat(sessions.find(other)).isNotNull();
    }
}
