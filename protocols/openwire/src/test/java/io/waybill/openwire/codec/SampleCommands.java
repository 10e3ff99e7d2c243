package io.waybill.openwire.codec;

import io.waybill.core.message.Destination;
import io.waybill.openwire.codec.Command.Signal;
import jakarta.jms.JMSException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTempQueue;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.command.BrokerId;
import org.apache.activemq.command.BrokerInfo;
import org.apache.activemq.command.ConnectionControl;
import org.apache.activemq.command.ConnectionId;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.ConsumerControl;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.ControlCommand;
import org.apache.activemq.command.DestinationInfo;
import org.apache.activemq.command.FlushCommand;
import org.apache.activemq.command.KeepAliveInfo;
import org.apache.activemq.command.LocalTransactionId;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.MessagePull;
import org.apache.activemq.command.NetworkBridgeFilter;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.ProducerInfo;
import org.apache.activemq.command.RemoveInfo;
import org.apache.activemq.command.RemoveSubscriptionInfo;
import org.apache.activemq.command.Response;
import org.apache.activemq.command.SessionId;
import org.apache.activemq.command.SessionInfo;
import org.apache.activemq.command.ShutdownInfo;
import org.apache.activemq.command.TransactionInfo;
import org.apache.activemq.command.XATransactionId;

/** Each command that a client sends, made with ActiveMQ's classes, beside what it must decode to. */
final class SampleCommands {

    record Sample(org.apache.activemq.command.Command sent, Command expected) {}

    static final String NAME = "ID:host-1-1:1";
    static final ConnectionId CONNECTION = new ConnectionId(NAME);
    static final SessionId SESSION = new SessionId(CONNECTION, 2);
    static final ProducerId PRODUCER = new ProducerId(SESSION, 3);
    static final ConsumerId CONSUMER = new ConsumerId(SESSION, 4);
    static final ActiveMQQueue QUEUE = new ActiveMQQueue("orders");
    static final BrokerId[] PATH = {new BrokerId("a"), new BrokerId("b")};

    static final Id.ProducerId OUR_PRODUCER = Id.ProducerId.of(NAME, 2, 3);
    static final Id.ConsumerId OUR_CONSUMER = new Id.ConsumerId(NAME, 2, 4);
    static final Destination OUR_QUEUE = Destination.queue("orders");

    private SampleCommands() {}

    static <M extends ActiveMQMessage> M plain(M message) {
        message.setProducerId(PRODUCER);
        message.setMessageId(new MessageId(PRODUCER, 7));
        message.setDestination(QUEUE);
        return message;
    }

    /** With every field that the broker keeps. */
    static <M extends ActiveMQMessage> M full(M message) throws JMSException {
        plain(message).setProducerId(new ProducerId("bridge:1:9"));
        message.getMessageId().setTextView("ID:seen-by-the-application");
        message.setOriginalDestination(new ActiveMQTopic("VirtualTopic.größe"));
        message.setGroupID("customer \0 € 📦");
        message.setGroupSequence(-1);
        message.setCorrelationId("c".repeat(300));
        message.setPersistent(true);
        message.setExpiration(1_800_000_000_000L);
        message.setPriority((byte) 9);
        message.setReplyTo(new ActiveMQTempQueue(NAME + ":1"));
        message.setTimestamp(1_700_000_000_000L);
        message.setType("order");
        message.setUserID("app");
        message.setBrokerPath(PATH);
        message.setObjectProperty("nested", Map.of("list", List.of(1, 2L)));
        return message;
    }

    static List<Sample> commands(int version) {
        List<Sample> samples = new ArrayList<>(List.of(
                connection(version),
                new Sample(new SessionInfo(SESSION), new Command.SessionInfo(new Id.SessionId(NAME, 2))),
                producer(version),
                consumer(version),
                removal(version, new RemoveInfo(CONNECTION), new Id.ConnectionId(NAME)),
                removal(version, new RemoveInfo(SESSION), new Id.SessionId(NAME, 2)),
                removal(version, new RemoveInfo(PRODUCER), OUR_PRODUCER),
                removal(version, new RemoveInfo(CONSUMER), OUR_CONSUMER),
                new Sample(
                        new DestinationInfo(CONNECTION, DestinationInfo.REMOVE_OPERATION_TYPE, QUEUE),
                        new Command.DestinationInfo(NAME, OUR_QUEUE, true)),
                unsubscribe(),
                consumerControl(),
                connectionControl(),
                broker(),
                new Sample(new KeepAliveInfo(), Signal.KEEP_ALIVE),
                new Sample(new ShutdownInfo(), Signal.SHUTDOWN),
                new Sample(new Response(), Signal.NO_OPERATION),
                new Sample(new FlushCommand(), Signal.NO_OPERATION),
                new Sample(new ControlCommand(), Signal.NO_OPERATION)));
        if (version >= 2) {
            samples.add(pull());
        }
        samples.addAll(transactions());
        samples.addAll(acks(version));
        return samples;
    }

    private static Sample connection(int version) {
        var info = new ConnectionInfo(CONNECTION);
        info.setClientId("client");
        info.setUserName("user");
        info.setPassword("secret");
        info.setFaultTolerant(true);
        info.setFailoverReconnect(true);
        info.setClientIp("tcp://127.0.0.1:1");
        info.setBrokerPath(PATH);
        return new Sample(
                info,
                new Command.ConnectionInfo(
                        NAME,
                        "client",
                        "user",
                        "secret",
                        version >= 6,
                        true,
                        version >= 8 ? "tcp://127.0.0.1:1" : null));
    }

    private static Sample producer(int version) {
        var info = new ProducerInfo(PRODUCER);
        info.setDestination(QUEUE);
        info.setWindowSize(1000);
        return new Sample(info, new Command.ProducerInfo(OUR_PRODUCER, OUR_QUEUE, version >= 3 ? 1000 : 0));
    }

    static Sample consumer(int version) {
        var info = new ConsumerInfo(CONSUMER);
        info.setDestination(QUEUE);
        info.setPrefetchSize(50);
        info.setSelector("a = 1");
        info.setClientId("client");
        info.setSubscriptionName("audit");
        info.setNoLocal(true);
        info.setRetroactive(true);
        info.setPriority((byte) -5);
        info.setAdditionalPredicate(new NetworkBridgeFilter(info, PATH[0], 1, 2));
        info.setBrokerPath(PATH);
        info.setNetworkConsumerPath(new ConsumerId[] {CONSUMER});
        return new Sample(
                info,
                new Command.ConsumerInfo(
                        OUR_CONSUMER,
                        OUR_QUEUE,
                        50,
                        "a = 1",
                        "audit",
                        false,
                        true,
                        false,
                        true,
                        -5,
                        version >= 10 ? "client" : null,
                        List.of("a", "b"),
                        version >= 4 ? List.of(OUR_CONSUMER) : List.of()));
    }

    private static Sample removal(int version, RemoveInfo info, Id id) {
        info.setLastDeliveredSequenceId(41);
        return new Sample(info, new Command.RemoveInfo(id, version >= 5 ? 41 : Command.RemoveInfo.UNKNOWN));
    }

    private static Sample unsubscribe() {
        var info = new RemoveSubscriptionInfo();
        info.setConnectionId(CONNECTION);
        info.setClientId("client");
        info.setSubscriptionName("audit");
        return new Sample(info, new Command.RemoveSubscriptionInfo("client", "audit"));
    }

    private static Sample pull() {
        var pull = new MessagePull();
        pull.setConsumerId(CONSUMER);
        pull.setDestination(QUEUE);
        pull.setTimeout(250);
        pull.setCorrelationId("c");
        pull.setMessageId(new MessageId(PRODUCER, 1));
        return new Sample(pull, new Command.MessagePull(OUR_CONSUMER, 250));
    }

    private static Sample consumerControl() {
        var control = new ConsumerControl();
        control.setConsumerId(CONSUMER);
        control.setDestination(QUEUE);
        control.setPrefetch(1000);
        return new Sample(control, new Command.ConsumerControl(OUR_CONSUMER, 1000));
    }

    private static Sample connectionControl() {
        var control = new ConnectionControl();
        control.setToken(new byte[] {1, 2});
        return new Sample(control, Signal.NO_OPERATION);
    }

    private static Sample broker() {
        var info = new BrokerInfo();
        info.setBrokerId(PATH[0]);
        info.setBrokerName("east");
        info.setPeerBrokerInfos(new BrokerInfo[] {new BrokerInfo()});
        info.setNetworkProperties("duplex=true");
        return new Sample(info, new Command.BrokerInfo("east"));
    }

    private static List<Sample> transactions() {
        var xid = new XATransactionId();
        xid.setFormatId(86);
        xid.setGlobalTransactionId(new byte[] {1, -1});
        xid.setBranchQualifier(new byte[] {2});
        return List.of(
                new Sample(
                        new TransactionInfo(
                                CONNECTION, new LocalTransactionId(CONNECTION, 5), TransactionInfo.ROLLBACK),
                        new Command.TransactionInfo(
                                Command.TransactionInfo.Step.ROLLBACK, new TransactionId.Local(NAME, 5))),
                new Sample(
                        new TransactionInfo(CONNECTION, xid, TransactionInfo.END),
                        new Command.TransactionInfo(
                                Command.TransactionInfo.Step.END, new TransactionId.Xa(86, "01ff", "02"))),
                new Sample(
                        new TransactionInfo(CONNECTION, null, TransactionInfo.RECOVER),
                        new Command.TransactionInfo(Command.TransactionInfo.Step.RECOVER, null)));
    }

    private static List<Sample> acks(int version) {
        Map<Byte, Command.MessageAck.Kind> kinds = Map.of(
                MessageAck.DELIVERED_ACK_TYPE, Command.MessageAck.Kind.DELIVERED,
                MessageAck.POISON_ACK_TYPE, Command.MessageAck.Kind.POISON,
                MessageAck.STANDARD_ACK_TYPE, Command.MessageAck.Kind.STANDARD,
                MessageAck.REDELIVERED_ACK_TYPE, Command.MessageAck.Kind.REDELIVERED,
                MessageAck.INDIVIDUAL_ACK_TYPE, Command.MessageAck.Kind.INDIVIDUAL,
                MessageAck.UNMATCHED_ACK_TYPE, Command.MessageAck.Kind.UNMATCHED,
                MessageAck.EXPIRED_ACK_TYPE, Command.MessageAck.Kind.EXPIRED);
        return kinds.keySet().stream()
                .sorted()
                .map(code -> ack(code, kinds.get(code), version))
                .toList();
    }

    private static Sample ack(byte code, Command.MessageAck.Kind kind, int version) {
        var ack = new MessageAck();
        ack.setAckType(code);
        ack.setConsumerId(CONSUMER);
        ack.setDestination(QUEUE);
        ack.setTransactionId(new LocalTransactionId(CONNECTION, 5));
        ack.setFirstMessageId(new MessageId(PRODUCER, 1));
        ack.setLastMessageId(new MessageId(PRODUCER, 9));
        ack.getLastMessageId().setBrokerSequenceId(90);
        ack.setMessageCount(3);
        ack.setPoisonCause(new IllegalStateException("no stock"));
        return new Sample(
                ack,
                new Command.MessageAck(
                        OUR_CONSUMER,
                        kind,
                        new TransactionId.Local(NAME, 5),
                        new io.waybill.core.message.MessageId(NAME + ":2:3", 1),
                        new io.waybill.core.message.MessageId(NAME + ":2:3", 9),
                        3,
                        version >= 7 ? new RemoteError("java.lang.IllegalStateException", "no stock") : null));
    }
}
