package io.waybill.e2e.openwire;

import static io.waybill.support.client.Messages.group;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.EndToEnd;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.RawConnection;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.network.LinkProxy;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.JMSException;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.KeepAliveInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Negotiating the wire format, staying alive, and client ids. */
class ConnectionIT extends EndToEnd {

    private static final long SHORT_INACTIVITY_MS = 3000;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "wireFormat.tightEncodingEnabled=true&wireFormat.cacheEnabled=true",
                "wireFormat.tightEncodingEnabled=true&wireFormat.cacheEnabled=false",
                "wireFormat.tightEncodingEnabled=false&wireFormat.cacheEnabled=true",
                "wireFormat.tightEncodingEnabled=false&wireFormat.cacheEnabled=false",
                "wireFormat.cacheSize=200",
                "wireFormat.stackTraceEnabled=false",
                "wireFormat.sizePrefixDisabled=true",
                "wireFormat.maxFrameSize=65536",
                "wireFormat.maxInactivityDuration=0",
                "jms.watchTopicAdvisories=false"
            })
    void aClientWithOptionsInItsUrlExchangesMessagesWithADefaultOne(String options) throws Exception {
        expectExchangeWithDefaultClient(client().options(options).connect());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 6, 9, 10, 11, 12})
    void anOlderWireVersionIsAgreedAndUnderstood(int version) throws Exception {
        JmsClient old = client().options("wireFormat.version=" + version).connect();

        assertThat(((ActiveMQConnection) old.connection()).getProtocolVersion()).isEqualTo(version);
        expectExchangeWithDefaultClient(old);
    }

    @Test
    void theBrokerIntroducesItselfUnasked() throws Exception {
        ActiveMQConnection connection = (ActiveMQConnection) client().connect().connection();

        await("the broker's introduction").until(() -> connection.getBrokerInfo() != null);
        assertThat(connection.getBrokerInfo().getBrokerId().getValue()).isNotBlank();
        assertThat(connection.getBrokerName()).isNotBlank();
    }

    @Test
    void anIdleConnectionOutlivesItsInactivityLimit() throws Exception {
        TextReceiver idle = client().options(
                        "wireFormat.maxInactivityDuration=" + SHORT_INACTIVITY_MS,
                        "wireFormat.maxInactivityDurationInitalDelay=" + SHORT_INACTIVITY_MS)
                .consume(queue);

        assertThat(idle.jms().receive(3 * SHORT_INACTIVITY_MS)).isNull();

        sender(queue).send("still here");
        idle.expect("still here");
    }

    @Test
    void aSilentPeerGetsKeepAlivesAndIsThenDropped() throws Exception {
        RawConnection silent = rawConnection().logIn(SHORT_INACTIVITY_MS);

        silent.skipTo(KeepAliveInfo.class);
        silent.expectClosedByBroker();
    }

    @Test
    void aKeepAliveThatAsksForAnAnswerGetsOne() throws Exception {
        RawConnection peer = rawConnection().logIn(0);
        KeepAliveInfo question = new KeepAliveInfo();
        question.setResponseRequired(true);

        peer.write(peer.encode(question));

        assertThat(peer.skipTo(KeepAliveInfo.class).isResponseRequired()).isFalse();
    }

    @Test
    void aTakenClientIdIsRefusedAndItsHolderIsUnharmed() throws Exception {
        TextReceiver holder = client().clientId(queue).consume(queue);

        assertThatThrownBy(() -> client().clientId(queue).connect())
                .isInstanceOf(InvalidClientIDException.class)
                .hasMessageContaining("Client: " + queue + " already connected from tcp://127.0.0.1:");

        sender(queue).send("unharmed");
        holder.expect("unharmed");
    }

    @Test
    void aClientIdIsFreeOnceItsHolderHasClosed() throws Exception {
        client().clientId(queue).connect().close();

        expectExchangeWithDefaultClient(client().clientId(queue).connect());
    }

    @Test
    void aClientIdIsFreeOnceItsHoldersSocketHasBroken() throws Exception {
        LinkProxy link = link();
        client().via(link).clientId(queue).connect();

        link.cut();

        expectExchangeWithDefaultClient(await("the client id to be free")
                .ignoreException(InvalidClientIDException.class)
                .until(() -> client().clientId(queue).connect(), connected -> true));
    }

    private void expectExchangeWithDefaultClient(JmsClient client) throws JMSException {
        String replies = queue + ".replies";
        client.sender(queue).sendInGroup("A", "ping1", "ping2");
        assertThat(group(consume(queue).expect("ping1", "ping2"))).isEqualTo("A");
        sender(replies).sendInGroup("B", "pong1", "pong2");
        assertThat(group(client.consume(replies).expect("pong1", "pong2"))).isEqualTo("B");
    }
}
