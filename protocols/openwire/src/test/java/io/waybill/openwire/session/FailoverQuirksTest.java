package io.waybill.openwire.session;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import io.waybill.openwire.transport.RawClient;
import io.waybill.transport.MemoryBroker;
import jakarta.jms.TransactionRolledBackException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.ConnectionControl;
import org.apache.activemq.command.ConnectionError;
import org.apache.activemq.command.ConnectionId;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.ConsumerControl;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.ExceptionResponse;
import org.apache.activemq.command.LocalTransactionId;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.RemoveInfo;
import org.apache.activemq.command.Response;
import org.apache.activemq.command.SessionId;
import org.apache.activemq.command.SessionInfo;
import org.apache.activemq.command.TransactionInfo;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Command sequences that a stock client sends only when a reconnection falls at the wrong moment. */
class FailoverQuirksTest {

    private static final ActiveMQQueue QUEUE = new ActiveMQQueue("orders");
    private static final ConnectionId CONNECTION = new ConnectionId("c");
    private static final ConsumerId CONSUMER = new ConsumerId(new SessionId(CONNECTION, -1), 1);

    private final MemoryBroker broker = OpenWireBroker.start();
    private RawClient client;
    private int lastCommandId;

    @BeforeEach
    void connect() throws IOException {
        client = new RawClient(broker.address());
        client.handshake(0);
        ask(new ConnectionControl());
        ask(connectionInfo(CONNECTION));
    }

    @AfterEach
    void stop() throws IOException {
        client.close();
        broker.close();
    }

    @Test
    void repeatedAddsChangeNothingAndAPrefetchIsRestoredByConsumerControl() throws IOException {
        ask(connectionInfo(CONNECTION));
        subscribe(0);
        subscribe(0);
        send(2);

        var control = new ConsumerControl();
        control.setConsumerId(CONSUMER);
        control.setPrefetch(10);
        ask(control);

        assertThat(receive(2)).containsExactly(1L, 2L);
    }

    @Test
    void aStaleAckIsIgnored() throws IOException {
        hold(2);
        ask(ack(MessageAck.STANDARD_ACK_TYPE, 1, 99, 2));

        assertThat(afterResubscribing(2)).containsExactly(1L, 2L);
    }

    @Test
    void aRangeNeverSettlesMessagesThatTheClientDidNotCount() throws IOException {
        hold(4);
        ask(ack(MessageAck.STANDARD_ACK_TYPE, 1, 3, 2));

        assertThat(afterResubscribing(2)).containsExactly(2L, 4L);
    }

    @Test
    void aStaleAckInATransactionFailsItsCommit() throws IOException {
        hold(1);
        var transaction = new LocalTransactionId(CONNECTION, 1);
        ask(new TransactionInfo(CONNECTION, transaction, TransactionInfo.BEGIN));
        MessageAck ack = ack(MessageAck.STANDARD_ACK_TYPE, 99, 99, 1);
        ack.setTransactionId(transaction);
        ask(ack);

        var response = (ExceptionResponse)
                request(new TransactionInfo(CONNECTION, transaction, TransactionInfo.COMMIT_ONE_PHASE));
        assertThat(response.getException()).isInstanceOf(TransactionRolledBackException.class);
    }

    @Test
    void aTransactionThatWasReorderedNamesTheOptionThatWouldCommitIt() throws IOException {
        hold(2);
        var transaction = new LocalTransactionId(CONNECTION, 1);
        ask(new TransactionInfo(CONNECTION, transaction, TransactionInfo.BEGIN));
        MessageAck ack = ack(MessageAck.STANDARD_ACK_TYPE, 2, 1, 2);
        ack.setTransactionId(transaction);
        ask(ack);

        var response = (ExceptionResponse)
                request(new TransactionInfo(CONNECTION, transaction, TransactionInfo.COMMIT_ONE_PHASE));
        assertThat(response.getException()).hasMessageContaining("jms.transactedIndividualAck=true");
    }

    @Test
    void anAckInAnUnknownTransactionSettlesNothing() throws IOException {
        hold(1);
        MessageAck ack = ack(MessageAck.STANDARD_ACK_TYPE, 1, 1, 1);
        ack.setTransactionId(new LocalTransactionId(CONNECTION, 7));

        assertThat(request(ack).isException()).isTrue();
        assertThat(afterResubscribing(1)).containsExactly(1L);
    }

    @Test
    void theClientsDuplicateFilterIsToldApartFromAFailure() throws IOException {
        hold(1);
        MessageAck ack = ack(MessageAck.POISON_ACK_TYPE, 1, 1, 1);
        ack.setPoisonCause(new Throwable("Suppressing duplicate delivery on connection, consumer " + CONSUMER));
        ask(ack);

        assertThat(broker.records()).map(LogRecord::reason).contains(Reason.CLIENT_DUPLICATE);
    }

    @Test
    void aClientThatCarriesOnAfterItsConnectionWasRefusedIsDisconnected() throws IOException {
        try (var second = new RawClient(broker.address())) {
            second.handshake(0);
            second.send(connectionInfo(new ConnectionId("other")));
            second.send(new SessionInfo(new SessionId(new ConnectionId("other"), 1)));

            assertThat(second.read(ConnectionError.class).getException()).hasMessageContaining("already connected");
            second.awaitClosed();
        }
    }

    private static ConnectionInfo connectionInfo(ConnectionId id) {
        var info = new ConnectionInfo(id);
        info.setClientId("client");
        return info;
    }

    private void hold(int count) throws IOException {
        send(count);
        subscribe(10);
        receive(count);
    }

    private List<Long> afterResubscribing(int count) throws IOException {
        ask(new RemoveInfo(CONSUMER));
        subscribe(10);
        return receive(count);
    }

    private void subscribe(int prefetch) throws IOException {
        var info = new ConsumerInfo(CONSUMER);
        info.setDestination(QUEUE);
        info.setPrefetchSize(prefetch);
        ask(info);
    }

    private void send(int count) throws IOException {
        for (int sequence = 1; sequence <= count; sequence++) {
            var message = new ActiveMQMessage();
            message.setMessageId(id(sequence));
            message.setProducerId(id(sequence).getProducerId());
            message.setDestination(QUEUE);
            message.setPersistent(true);
            ask(message);
        }
    }

    private List<Long> receive(int count) throws IOException {
        List<Long> sequences = new ArrayList<>();
        while (sequences.size() < count) {
            sequences.add(client.read(MessageDispatch.class)
                    .getMessage()
                    .getMessageId()
                    .getProducerSequenceId());
        }
        return sequences;
    }

    private static MessageAck ack(byte type, int first, int last, int count) {
        var ack = new MessageAck();
        ack.setAckType(type);
        ack.setConsumerId(CONSUMER);
        ack.setFirstMessageId(id(first));
        ack.setLastMessageId(id(last));
        ack.setMessageCount(count);
        return ack;
    }

    private static MessageId id(int sequence) {
        return new MessageId("c:1:1", sequence);
    }

    private void ask(Command command) throws IOException {
        assertThat(request(command).isException()).isFalse();
    }

    private Response request(Command command) throws IOException {
        command.setCommandId(++lastCommandId);
        command.setResponseRequired(true);
        client.send(command);
        Response response = client.read(Response.class);
        assertThat(response.getCorrelationId()).isEqualTo(lastCommandId);
        return response;
    }
}
