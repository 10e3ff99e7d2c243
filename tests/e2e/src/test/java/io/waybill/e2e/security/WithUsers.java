package io.waybill.e2e.security;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.SecuredBrokers;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The base of the tests on the broker whose users stand in waybill.yaml. */
@WaybillOnly("ActiveMQ has no waybill.yaml and another HTTP API")
abstract class WithUsers extends EndToEnd {

    @RegisterExtension
    final SecuredBrokers brokers = new SecuredBrokers();

    ApiUser stranger;
    ApiUser root;
    ApiUser sam;
    ApiUser ada;

    @BeforeEach
    final void useTheBrokerFromYaml() {
        use(brokers.fromWaybillYaml());
        stranger = ApiUser.stranger(broker());
        root = stranger.as("root", SecuredBrokers.ROOT_PASSWORD);
        sam = stranger.as("sam", "sam-secret");
        ada = stranger.as("ada", "ada-secret");
    }
}
