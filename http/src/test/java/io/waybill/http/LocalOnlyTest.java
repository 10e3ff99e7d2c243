package io.waybill.http;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Asks the guard directly, since a test has no peer beyond loopback to connect from. */
class LocalOnlyTest {

    private final LocalOnly guard = new LocalOnly("0.0.0.0");

    @ParameterizedTest
    @CsvSource({
        "127.0.0.1, 127.0.0.1:8161,",
        "127.0.0.1, 0.0.0.0:8161,",
        "0:0:0:0:0:0:0:1, [::1]:8161,",
        "127.0.0.1, LocalHost:9000, http://localhost:9000"
    })
    void aLocalCallerIsLetIn(String peer, String host, String origin) {
        assertThat(guard.objection(peer, host, origin)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "192.0.2.1, localhost:8161, , only over loopback",
        "127.0.0.1, , , Host header",
        "127.0.0.1, 127.0.0.1.example.com, , Host header",
        "127.0.0.1, localhost.example.com:8161, http://localhost.example.com:8161, Host header",
        "127.0.0.1, localhost:8161, http://localhost:3000, another origin",
        "127.0.0.1, localhost:8161, null, another origin"
    })
    void anyOtherIsToldWhyNot(String peer, String host, String origin, String detail) {
        assertThat(guard.objection(peer, host, origin)).get().asString().contains(detail);
    }
}
