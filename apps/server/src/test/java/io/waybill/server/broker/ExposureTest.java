package io.waybill.server.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.security.Account;
import io.waybill.security.settings.Grant;
import io.waybill.security.settings.SecuritySettings;
import java.net.URI;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Without sockets, since no test listens beyond loopback. */
class ExposureTest {

    private static final List<URI> LOCAL =
            List.of(URI.create("tcp://127.0.0.1:1"), URI.create("ws://[0:0:0:0:0:0:0:1]:2"));
    private static final List<URI> MIXED = List.of(LOCAL.get(0), URI.create("stomp://0.0.0.0:3"));

    @Test
    void onlyAListenerThatStrangersCanUseDrawsTheWarning() {
        assertThat(Exposure.warning(MIXED, SecuritySettings.NONE).orElseThrow())
                .startsWith("SECURITY: ANYONE who can reach stomp://0.0.0.0:3 can")
                .contains("no users");
        assertThat(Exposure.warning(MIXED, anonymousWith(null)).orElseThrow()).contains("no rights are set");

        assertThat(Exposure.warning(LOCAL, SecuritySettings.NONE)).isEmpty();
        assertThat(Exposure.warning(MIXED, anonymousWith(List.of()))).isEmpty();
    }

    private static SecuritySettings anonymousWith(List<Grant> grants) {
        return new SecuritySettings(List.of(), new Account("guest", Set.of()), null, null, grants, null, 1);
    }
}
