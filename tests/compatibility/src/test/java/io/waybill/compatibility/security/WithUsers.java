package io.waybill.compatibility.security;

import io.waybill.compatibility.fixture.EndToEnd;
import io.waybill.compatibility.fixture.SecuredBrokers;
import io.waybill.compatibility.fixture.WaybillOnly;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The base of the tests on the broker whose users stand in waybill.yaml. */
@WaybillOnly("ActiveMQ has no waybill.yaml and another HTTP API")
abstract class WithUsers extends EndToEnd {

    @RegisterExtension
    final SecuredBrokers brokers = new SecuredBrokers();

    Caller stranger;
    Caller root;
    Caller sam;
    Caller ada;

    @BeforeEach
    final void useTheBrokerFromYaml() {
        use(brokers.fromWaybillYaml());
        stranger = Caller.stranger(broker());
        root = stranger.as("root", SecuredBrokers.ROOT_PASSWORD);
        sam = stranger.as("sam", "sam-secret");
        ada = stranger.as("ada", "ada-secret");
    }
}
