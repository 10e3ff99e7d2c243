package io.waybill.openwire.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.core.message.Destination;
import io.waybill.transport.MemoryBroker;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQSession;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTempQueue;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.command.DestinationInfo;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StockClientTest {

    private static final ActiveMQQueue QUEUE = new ActiveMQQueue("orders");

    private final MemoryBroker broker = OpenWireBroker.start();
    private final List<ActiveMQConnection> connections = new ArrayList<>();

    @AfterEach
    void stop() throws JMSException {
        for (ActiveMQConnection connection : connections) {
            connection.close();
        }
        broker.close();
    }

    @Test
    void closingAConnectionMarksOnlyWhatTheApplicationSaw() throws JMSException {
        send(QUEUE, "seen", "prefetched");
        ActiveMQConnection first = connect("");
        receive(first.createSession(false, Session.CLIENT_ACKNOWLEDGE).createConsumer(QUEUE), "seen");
        first.close();

        MessageConsumer next = session("").createConsumer(QUEUE);
        ActiveMQTextMessage seen = receive(next, "seen");
        assertThat(seen.getRedeliveryCounter()).isEqualTo(1);
        assertThat(seen.propertyExists("redeliveryDelay")).isTrue();
        assertThat(receive(next, "prefetched").getJMSRedelivered()).isFalse();
    }

    @Test
    void closingASessionMarksWhatEachOfItsConsumersSaw() throws JMSException {
        var other = new ActiveMQQueue("other");
        send(QUEUE, "a");
        send(other, "b");
        Session session = connect("").createSession(false, Session.CLIENT_ACKNOWLEDGE);
        receive(session.createConsumer(QUEUE), "a");
        receive(session.createConsumer(other), "b");
        session.close();

        assertThat(receive(session("").createConsumer(QUEUE), "a").getJMSRedelivered())
                .isTrue();
        assertThat(receive(session("").createConsumer(other), "b").getJMSRedelivered())
                .isTrue();
    }

    @Test
    void aMessageSkippedByIndividualAcknowledgementComesBackRedelivered() throws JMSException {
        send(QUEUE, "skipped", "done", "prefetched");
        ActiveMQConnection first = connect("");
        MessageConsumer consumer = first.createSession(false, ActiveMQSession.INDIVIDUAL_ACKNOWLEDGE)
                .createConsumer(QUEUE);
        receive(consumer, "skipped");
        receive(consumer, "done").acknowledge();
        first.close();

        MessageConsumer next = session("").createConsumer(QUEUE);
        assertThat(receive(next, "skipped").getJMSRedelivered()).isTrue();
        assertThat(receive(next, "prefetched").getJMSRedelivered()).isFalse();
    }

    @Test
    void aPoisonedMessageBecomesADeadLetter() throws JMSException {
        send(QUEUE, "poison", "fine");
        Session session =
                connect("jms.redeliveryPolicy.maximumRedeliveries=0").createSession(true, Session.SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(QUEUE);
        receive(consumer, "poison");
        session.rollback();
        receive(consumer, "fine");
        session.commit();

        var deadLetters = new ActiveMQQueue("ActiveMQ.DLQ");
        ActiveMQTextMessage dead = receive(session("").createConsumer(deadLetters), "poison");
        assertThat(dead.getJMSDestination()).isEqualTo(deadLetters);
        assertThat(dead.getOriginalDestination()).isEqualTo(QUEUE);
        assertThat(dead.getObjectProperty("originalExpiration")).isEqualTo(0L);
        assertThat(dead.getStringProperty("dlqDeliveryFailureCause"))
                .startsWith("java.lang.Throwable: Delivery[1] exceeds");
    }

    @Test
    void aProducersWindowIsGivenBackInFull() throws JMSException {
        Session session = session("jms.useAsyncSend=true&jms.producerWindowSize=4096");
        MessageProducer producer = session.createProducer(QUEUE);
        for (int i = 0; i < 3000; i++) {
            var message = session.createTextMessage("x".repeat(1000) + i);
            message.setIntProperty("number", i);
            producer.send(message);
        }

        MessageConsumer consumer = session("").createConsumer(QUEUE);
        for (int i = 0; i < 3000; i++) {
            receive(consumer, "x".repeat(1000) + i);
        }
    }

    @Test
    void aConsumerWithoutPrefetchIsAnsweredEvenWhenThereIsNothing() throws JMSException {
        MessageConsumer consumer = session("jms.prefetchPolicy.all=0").createConsumer(QUEUE);
        assertThat(consumer.receiveNoWait()).isNull();
        assertThat(consumer.receive(20)).isNull();

        send(QUEUE, "a");
        receive(consumer, "a");
    }

    @Test
    void aRefusedAsynchronousSendReachesTheExceptionListener() throws Exception {
        ActiveMQConnection connection = connect("jms.useAsyncSend=true");
        var heard = new CompletableFuture<JMSException>();
        connection.setExceptionListener(heard::complete);
        Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
        session.createProducer(new ActiveMQQueue("q".repeat(2000))).send(session.createMessage());

        assertThat(heard.get()).hasMessageContaining("destination's name");
    }

    @Test
    void aConnectionCanBeCleanedUpAndUsedAgain() throws JMSException {
        ActiveMQConnection connection = connect("jms.clientID=pooled");
        assertThatThrownBy(() -> connect("jms.clientID=pooled")).isInstanceOf(InvalidClientIDException.class);

        connection.doCleanup(true);
        connect("jms.clientID=pooled");
        connection.setClientID("another");
        connection.start();

        send(QUEUE, "a");
        receive(connection.createSession(false, Session.AUTO_ACKNOWLEDGE).createConsumer(QUEUE), "a");
    }

    @Test
    void aRedrivenMessageKeepsItsIdAndPassesTheAuditOfAClientThatHasSeenIt() throws JMSException {
        // Only a failover client audits, and it remembers what it has consumed from each queue.
        var factory = new ActiveMQConnectionFactory("failover:(" + url("") + ")");
        factory.getRedeliveryPolicy().setMaximumRedeliveries(0);
        var connection = (ActiveMQConnection) factory.createConnection();
        connections.add(connection);
        connection.start();
        Session session = connection.createSession(true, Session.SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(QUEUE);
        send(QUEUE, "a");
        String id = receive(consumer, "a").getJMSMessageID();

        for (int redrive = 1; redrive <= 2; redrive++) {
            session.rollback();
            session.createProducer(null).close(); // Returns once the broker has read the poison ack.
            assertThat(broker.redrive(Destination.queue("ActiveMQ.DLQ"))).isEqualTo(1);

            ActiveMQTextMessage again = receive(consumer, "a");
            assertThat(again.getJMSMessageID()).isEqualTo(id);
            assertThat(again.getJMSDestination()).isEqualTo(QUEUE);
            assertThat(again.getJMSRedelivered()).isFalse();
        }
        session.commit();
        consumer.close();

        send(QUEUE, "b");
        receive(session("").createConsumer(QUEUE), "b");
    }

    @Test
    void aTemporaryNameThatClientsCannotParseDoesNotReachThem() throws Exception {
        Session bystander = session("");
        var info = new DestinationInfo();
        info.setDestination(new ActiveMQTempQueue("c:1") {
            @Override
            public String getPhysicalName() {
                return "c:1?a=%%";
            }
        });

        assertThatThrownBy(() -> connect("jms.watchTopicAdvisories=false").syncSendPacket(info))
                .hasMessageContaining("no % after a ?");

        send(QUEUE, "a");
        receive(bystander.createConsumer(QUEUE), "a");
    }

    @Test
    void aCronScheduleDeliversAtEachOfItsTimes() throws JMSException {
        Session session = session("");
        MessageConsumer consumer = session.createConsumer(QUEUE);
        var hourly = session.createTextMessage("hourly");
        hourly.setStringProperty("AMQ_SCHEDULED_CRON", "0 * * * *");
        broker.skipToMinute(10);
        session.createProducer(QUEUE).send(hourly);

        for (int hour = 0; hour < 2; hour++) {
            broker.skipToMinute(50);
            send(QUEUE, "before the hour");
            receive(consumer, "before the hour");
            broker.skipToMinute(0);
            assertThat(receive(consumer, "hourly").propertyExists("AMQ_SCHEDULED_CRON"))
                    .isFalse();
        }
    }

    @ParameterizedTest
    @CsvSource({"false, 1", "true, 1", "false, 7", "true, 7"})
    void aLazyTopicListenerThatThrowsGetsEachMessageOnce(boolean durable, int priorities) throws Exception {
        var topic = new ActiveMQTopic("news");
        var connection = (ActiveMQConnection)
                new ActiveMQConnectionFactory("failover:(" + url("") + ")?jms.prefetchPolicy.all=10")
                        .createConnection();
        connections.add(connection);
        connection.setClientID("reader");
        Session session = connection.createSession(false, Session.DUPS_OK_ACKNOWLEDGE);
        MessageConsumer consumer =
                durable ? session.createDurableSubscriber(topic, "all") : session.createConsumer(topic);
        var seen = new LinkedBlockingQueue<Long>();
        consumer.setMessageListener(message -> {
            long number = ((ActiveMQTextMessage) message).getMessageId().getProducerSequenceId();
            seen.add(number);
            if (number == 3) {
                throw new IllegalStateException("the listener fails");
            }
        });
        Session sending = session("");
        MessageProducer producer = sending.createProducer(topic);
        for (int i = 0; i < 40; i++) {
            producer.setPriority(i % priorities);
            producer.send(sending.createTextMessage("news"));
        }

        connection.start();

        for (long number = 1; number <= 40; number++) {
            assertThat(seen.poll(20, TimeUnit.SECONDS)).isEqualTo(number);
        }
    }

    private String url(String options) {
        return "tcp://127.0.0.1:" + broker.address().getPort() + (options.isEmpty() ? "" : "?" + options);
    }

    private ActiveMQConnection connect(String options) throws JMSException {
        var connection = (ActiveMQConnection) new ActiveMQConnectionFactory(url(options)).createConnection();
        connections.add(connection);
        connection.start();
        return connection;
    }

    private Session session(String options) throws JMSException {
        return connect(options).createSession(false, Session.AUTO_ACKNOWLEDGE);
    }

    private void send(ActiveMQQueue queue, String... texts) throws JMSException {
        Session session = session("");
        MessageProducer producer = session.createProducer(queue);
        for (String text : texts) {
            producer.send(session.createTextMessage(text));
        }
    }

    private static ActiveMQTextMessage receive(MessageConsumer consumer, String text) throws JMSException {
        var message = (ActiveMQTextMessage) consumer.receive();
        assertThat(message.getText()).isEqualTo(text);
        return message;
    }
}
