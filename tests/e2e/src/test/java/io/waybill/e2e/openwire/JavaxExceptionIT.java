package io.waybill.e2e.openwire;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.ClientVersion;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.Session;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An old client can catch a refusal by its {@code javax.jms} type. */
@WaybillOnly("Classic 6 names jakarta classes, which reach these clients as a plain JMSException")
class JavaxExceptionIT extends EndToEnd {

    @ParameterizedTest
    @EnumSource(names = {"V5_15_12", "V5_8_0"})
    void aTakenClientIdIsAnInvalidClientIdException(ClientVersion version) throws Exception {
        client().clientId(queue).connect();

        assertThatThrownBy(() -> client().version(version).clientId(queue).connect())
                .isInstanceOf(InvalidClientIDException.class)
                .hasMessageContaining("already connected");
    }

    @ParameterizedTest
    @EnumSource(names = {"V5_15_12", "V5_8_0"})
    void anUnknownSubscriptionIsAnInvalidDestinationException(ClientVersion version) throws Exception {
        Session session = client().version(version).clientId(queue).connect().session();

        assertThatThrownBy(() -> session.unsubscribe("unknown"))
                .isInstanceOf(InvalidDestinationException.class)
                .hasMessageContaining("No durable subscription exists");
    }
}
