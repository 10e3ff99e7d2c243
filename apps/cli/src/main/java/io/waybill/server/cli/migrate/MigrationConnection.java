package io.waybill.server.cli.migrate;

import io.waybill.openwire.session.MigrationImport;
import jakarta.jms.InvalidClientIDException;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.activemq.broker.SslContext;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQTempQueue;
import org.apache.activemq.command.ActiveMQTempTopic;
import org.apache.activemq.command.BrokerInfo;
import org.apache.activemq.command.BrokerSubscriptionInfo;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.ConnectionId;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.DataArrayResponse;
import org.apache.activemq.command.DestinationInfo;
import org.apache.activemq.command.ExceptionResponse;
import org.apache.activemq.command.LocalTransactionId;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.RemoveInfo;
import org.apache.activemq.command.SessionId;
import org.apache.activemq.command.SessionInfo;
import org.apache.activemq.command.ShutdownInfo;
import org.apache.activemq.command.TransactionId;
import org.apache.activemq.command.TransactionInfo;
import org.apache.activemq.command.WireFormatInfo;
import org.apache.activemq.transport.DefaultTransportListener;
import org.apache.activemq.transport.Transport;
import org.apache.activemq.transport.TransportFactory;
import org.apache.activemq.util.ServiceSupport;
import org.jspecify.annotations.Nullable;

/**
 * One OpenWire connection, below JMS. A JMS session would give each message a new id and timestamp, and would
 * dead-letter those that it takes for duplicates or for poison. Here a message is passed on with its bytes unopened.
 */
final class MigrationConnection implements AutoCloseable {

    private static final int ANSWER_LIMIT_MS = 120_000;
    /** How long a broker may take to notice that the client id's last holder was killed. */
    private static final Duration CLIENT_ID_LIMIT = Duration.ofSeconds(3);

    private static final Duration CLIENT_ID_PAUSE = Duration.ofMillis(250);
    /** As the last delivered message, says that there was none, so Classic marks nothing as redelivered. */
    private static final long NONE_DELIVERED = -1;

    private final String broker;
    private final Transport transport;
    private final ConnectionId connection = new ConnectionId("ID:waybill-migrate-" + UUID.randomUUID());
    private final SessionId session = new SessionId(connection, 1);
    private final AtomicLong numbers = new AtomicLong();
    private final Map<ConsumerId, Consumer<MessageDispatch>> consumers = new ConcurrentHashMap<>();

    private volatile boolean waybill;
    private volatile @Nullable BrokerSubscriptionInfo subscriptions;
    private volatile @Nullable IOException failure;

    private MigrationConnection(String product, BrokerLogin login) throws MigrationException {
        broker = product + " at " + login;
        SslContext tls = null;
        if (login.tls() != null) {
            tls = new SslContext();
            tls.setSSLContext(login.tls());
        }
        SslContext.setCurrentSslContext(tls);
        try {
            transport = TransportFactory.connect(login.address());
            transport.setTransportListener(new Listener());
            transport.start();
        } catch (Exception e) {
            throw new MigrationException("cannot reach " + broker + ": " + causeOf(e));
        }
    }

    /** @param asBridge sent before the login, if there is one */
    static MigrationConnection open(String product, BrokerLogin login, String clientId, @Nullable BrokerInfo asBridge)
            throws MigrationException {
        long deadline = System.nanoTime() + CLIENT_ID_LIMIT.toNanos();
        while (true) {
            MigrationConnection wire = new MigrationConnection(product, login);
            try {
                Throwable refusal = wire.logIn(login, clientId, asBridge);
                if (refusal == null) {
                    wire.ask(new SessionInfo(wire.session));
                    return wire;
                }
                if (!(refusal instanceof InvalidClientIDException)) {
                    throw wire.refused(refusal);
                }
                if (System.nanoTime() > deadline) {
                    throw new MigrationException.Refused(
                            "the client id '" + clientId + "' is connected to " + wire.broker + "; stop that program");
                }
            } catch (MigrationException e) {
                ServiceSupport.dispose(wire.transport);
                throw e;
            }
            ServiceSupport.dispose(wire.transport);
            LockSupport.parkNanos(CLIENT_ID_PAUSE.toNanos());
        }
    }

    private @Nullable Throwable logIn(BrokerLogin login, String clientId, @Nullable BrokerInfo asBridge)
            throws MigrationException {
        if (asBridge != null) {
            tell(asBridge);
        }
        ConnectionInfo info = new ConnectionInfo(connection);
        info.setClientId(clientId);
        info.setUserName(login.user());
        info.setPassword(login.password());
        return refusalOf(info);
    }

    /** What a request makes Classic dispatch to this consumer arrives before the answer to that request. */
    static ConsumerInfo consumerOf(ActiveMQDestination destination, int prefetch) {
        ConsumerInfo info = new ConsumerInfo();
        info.setDestination(destination);
        info.setPrefetchSize(prefetch);
        info.setDispatchAsync(false);
        return info;
    }

    boolean isWaybill() {
        return waybill;
    }

    /** Classic lists its durable subscriptions to a bridge that asks for them. */
    @Nullable
    BrokerSubscriptionInfo subscriptions() {
        return subscriptions;
    }

    ProducerId producer() {
        return new ProducerId(session, 1);
    }

    /** The listener runs on the socket's thread, so it must not ask anything of this connection. */
    ConsumerId subscribe(ConsumerInfo info, Consumer<MessageDispatch> listener) throws MigrationException {
        ConsumerId id = new ConsumerId(session, numbers.incrementAndGet());
        info.setConsumerId(id);
        consumers.put(id, listener);
        try {
            ask(info);
        } catch (MigrationException e) {
            consumers.remove(id);
            throw e;
        }
        return id;
    }

    /** Closes the consumer. What it has not acknowledged goes back to its place. */
    void release(ConsumerId id) throws MigrationException {
        consumers.remove(id);
        RemoveInfo remove = new RemoveInfo(id);
        remove.setLastDeliveredSequenceId(NONE_DELIVERED);
        ask(remove);
    }

    TransactionId begin() throws MigrationException {
        TransactionId id = new LocalTransactionId(connection, numbers.incrementAndGet());
        tell(new TransactionInfo(connection, id, TransactionInfo.BEGIN));
        return id;
    }

    void commit(TransactionId id) throws MigrationException {
        ask(new TransactionInfo(connection, id, TransactionInfo.COMMIT_ONE_PHASE));
    }

    void rollBack(TransactionId id) throws MigrationException {
        ask(new TransactionInfo(connection, id, TransactionInfo.ROLLBACK));
    }

    /** How many XA transactions are prepared and not yet decided. */
    int preparedTransactions() throws MigrationException {
        Object answer = answerTo(new TransactionInfo(connection, null, TransactionInfo.RECOVER));
        if (answer instanceof ExceptionResponse refusal) {
            throw refused(refusal.getException());
        }
        return answer instanceof DataArrayResponse listed && listed.getData() != null ? listed.getData().length : 0;
    }

    /** Sends a message that is nothing but these properties, and waits for the answer. */
    void request(
            ActiveMQDestination to,
            @Nullable ActiveMQDestination replyTo,
            Map<String, ? extends @Nullable Object> properties)
            throws MigrationException {
        ActiveMQMessage request = new ActiveMQMessage();
        request.setProducerId(producer());
        request.setMessageId(new MessageId(producer(), numbers.incrementAndGet()));
        request.setDestination(to);
        request.setReplyTo(replyTo);
        try {
            for (var property : properties.entrySet()) {
                request.setProperty(property.getKey(), property.getValue());
            }
        } catch (IOException e) {
            throw new IllegalStateException("a new message has no properties to decode", e);
        }
        ask(request);
    }

    /** Tells Waybill's {@link MigrationImport} what the sends that follow are. */
    void announce(Map<String, ? extends @Nullable Object> properties) throws MigrationException {
        request(new ActiveMQTempQueue(MigrationImport.ADDRESS.name()), null, properties);
    }

    ActiveMQTempTopic newTemporaryTopic() throws MigrationException {
        ActiveMQTempTopic topic = new ActiveMQTempTopic(connection, numbers.incrementAndGet());
        change(DestinationInfo.ADD_OPERATION_TYPE, topic);
        return topic;
    }

    /** Adds or removes a destination. */
    void change(byte operation, ActiveMQDestination destination) throws MigrationException {
        ask(new DestinationInfo(connection, operation, destination));
    }

    void tell(Command command) throws MigrationException {
        try {
            transport.oneway(command);
        } catch (IOException e) {
            throw lost(e);
        }
    }

    void ask(Command command) throws MigrationException {
        Throwable refusal = refusalOf(command);
        if (refusal != null) {
            throw refused(refusal);
        }
    }

    private @Nullable Throwable refusalOf(Command command) throws MigrationException {
        return answerTo(command) instanceof ExceptionResponse refused ? refused.getException() : null;
    }

    private Object answerTo(Command command) throws MigrationException {
        try {
            Object answer = transport.request(command, ANSWER_LIMIT_MS);
            if (answer instanceof ExceptionResponse refused && refused.getException() instanceof IOException broken) {
                throw broken;
            }
            return answer;
        } catch (IOException e) {
            throw lost(e);
        }
    }

    void checkAlive() throws MigrationException {
        IOException broken = failure;
        if (broken != null) {
            throw lost(broken);
        }
    }

    private MigrationException refused(Throwable refusal) {
        return new MigrationException.Refused(broker + " refused: " + causeOf(refusal));
    }

    private MigrationException lost(IOException e) {
        return new MigrationException(
                "lost the connection to " + broker + ": " + causeOf(Objects.requireNonNullElse(failure, e)));
    }

    private static String causeOf(Throwable e) {
        return Objects.requireNonNullElse(e.getMessage(), "it was closed");
    }

    @Override
    public void close() {
        try {
            if (failure == null) {
                ask(new RemoveInfo(connection));
                tell(new ShutdownInfo());
            }
        } catch (MigrationException alreadyGone) {
            // A broker tidies up after a closed socket just as it does after a goodbye.
        } finally {
            ServiceSupport.dispose(transport);
        }
    }

    private final class Listener extends DefaultTransportListener {

        @Override
        public void onCommand(Object command) {
            if (command instanceof MessageDispatch dispatch) {
                consumers.getOrDefault(dispatch.getConsumerId(), released -> {}).accept(dispatch);
            } else if (command instanceof BrokerSubscriptionInfo listed) {
                subscriptions = listed;
            } else if (command instanceof WireFormatInfo format) {
                try {
                    waybill = "Waybill".equals(String.valueOf(format.getProperty("ProviderName")));
                } catch (IOException e) {
                    onException(e);
                }
            }
        }

        @Override
        public void onException(IOException e) {
            failure = e;
        }
    }
}
