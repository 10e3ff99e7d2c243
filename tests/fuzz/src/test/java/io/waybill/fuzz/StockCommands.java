package io.waybill.fuzz;

import jakarta.jms.JMSException;
import java.util.List;
import java.util.Map;
import org.apache.activemq.command.ActiveMQBlobMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTempQueue;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.command.BrokerId;
import org.apache.activemq.command.BrokerInfo;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.ConnectionControl;
import org.apache.activemq.command.ConnectionId;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.ConsumerControl;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.DestinationInfo;
import org.apache.activemq.command.ExceptionResponse;
import org.apache.activemq.command.LocalTransactionId;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.MessagePull;
import org.apache.activemq.command.NetworkBridgeFilter;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.ProducerInfo;
import org.apache.activemq.command.RemoveInfo;
import org.apache.activemq.command.RemoveSubscriptionInfo;
import org.apache.activemq.command.SessionId;
import org.apache.activemq.command.SessionInfo;
import org.apache.activemq.command.TransactionInfo;
import org.apache.activemq.command.XATransactionId;

/** What ActiveMQ's clients and bridges send, as seeds. */
final class StockCommands {
    private static final ConnectionId CONNECTION = new ConnectionId("ID:host-1-1:1");
    private static final SessionId SESSION = new SessionId(CONNECTION, 2);
    private static final ProducerId PRODUCER = new ProducerId(SESSION, 3);
    private static final ConsumerId CONSUMER = new ConsumerId(SESSION, 4);
    private static final ActiveMQQueue QUEUE = new ActiveMQQueue("orders");
    private static final BrokerId[] PATH = {new BrokerId("a"), new BrokerId("b")};

    private StockCommands() {}

    static List<Command> all() throws JMSException {
        ActiveMQTextMessage text = message(new ActiveMQTextMessage());
        text.setText("größe \0 📦");
        ActiveMQBlobMessage blob = message(new ActiveMQBlobMessage());
        blob.setRemoteBlobUrl("file:blob");
        ActiveMQMessage advisory = message(new ActiveMQMessage());
        advisory.setDataStructure(consumer());
        MessageDispatch dispatch = new MessageDispatch();
        dispatch.setMessage(advisory);
        MessageAck ack = new MessageAck(text, MessageAck.POISON_ACK_TYPE, 1);
        ack.setConsumerId(CONSUMER);
        ack.setPoisonCause(new IllegalStateException("no stock"));
        MessagePull pull = new MessagePull();
        pull.configure(consumer());
        ConsumerControl control = new ConsumerControl();
        control.setConsumerId(CONSUMER);
        RemoveSubscriptionInfo unsubscribe = new RemoveSubscriptionInfo();
        unsubscribe.setSubscriptionName("audit");
        return List.of(
                new ConnectionInfo(CONNECTION),
                new SessionInfo(SESSION),
                new ProducerInfo(PRODUCER),
                consumer(),
                text,
                blob,
                dispatch,
                ack,
                pull,
                control,
                unsubscribe,
                broker(),
                new ConnectionControl(),
                new TransactionInfo(CONNECTION, branch(), TransactionInfo.PREPARE),
                new DestinationInfo(CONNECTION, DestinationInfo.ADD_OPERATION_TYPE, QUEUE),
                new RemoveInfo(CONSUMER),
                new ExceptionResponse(new SecurityException("no")));
    }

    private static <M extends ActiveMQMessage> M message(M message) throws JMSException {
        message.setProducerId(PRODUCER);
        message.setMessageId(new MessageId(PRODUCER, 7));
        message.setDestination(QUEUE);
        message.setOriginalDestination(new ActiveMQTopic("prices,queue://other"));
        message.setReplyTo(new ActiveMQTempQueue(CONNECTION, 1));
        message.setTransactionId(new LocalTransactionId(CONNECTION, 5));
        message.setGroupID("Volvo");
        message.setCorrelationId("c");
        message.setBrokerPath(PATH);
        message.setObjectProperty("nested", Map.of("list", List.of(1, 2L, "three")));
        return message;
    }

    private static ConsumerInfo consumer() {
        ConsumerInfo info = new ConsumerInfo(CONSUMER);
        info.setDestination(QUEUE);
        info.setSelector("a = 1");
        info.setAdditionalPredicate(new NetworkBridgeFilter(info, PATH[0], 1, 2));
        info.setNetworkConsumerPath(new ConsumerId[] {CONSUMER});
        return info;
    }

    private static BrokerInfo broker() {
        BrokerInfo info = new BrokerInfo();
        info.setBrokerId(PATH[0]);
        info.setBrokerName("east");
        info.setPeerBrokerInfos(new BrokerInfo[] {new BrokerInfo()});
        return info;
    }

    private static XATransactionId branch() {
        XATransactionId xid = new XATransactionId();
        xid.setGlobalTransactionId(new byte[] {1, -1});
        xid.setBranchQualifier(new byte[] {2});
        return xid;
    }
}
