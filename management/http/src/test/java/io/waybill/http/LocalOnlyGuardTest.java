package io.waybill.http;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Asks the guard directly, since a test has no peer beyond loopback to connect from. */
class LocalOnlyGuardTest {

    private final LocalOnlyGuard guard = new LocalOnlyGuard("0.0.0.0");

    @ParameterizedTest
    @CsvSource({
        "127.0.0.1, 127.0.0.1:8161",
        "127.0.0.1, 0.0.0.0:8161",
        "0:0:0:0:0:0:0:1, [::1]:8161",
        "127.0.0.1, LocalHost:9000"
    })
    void aLocalCallerIsLetIn(String peer, String host) {
        assertThat(guard.objection(peer, host)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "192.0.2.1, localhost:8161, only over loopback",
        "127.0.0.1, , Host header",
        "127.0.0.1, 127.0.0.1.example.com, Host header",
        "127.0.0.1, localhost.example.com:8161, Host header"
    })
    void anyOtherIsToldWhyNot(String peer, String host, String detail) {
        assertThat(guard.objection(peer, host)).get().asString().contains(detail);
    }
}
