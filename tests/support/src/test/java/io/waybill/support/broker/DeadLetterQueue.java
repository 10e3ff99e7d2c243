package io.waybill.support.broker;

import io.waybill.support.client.ClientBuilder;
import io.waybill.support.client.JmsClient;
import jakarta.jms.JMSException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.activemq.command.ActiveMQMessage;

/** The only consumer of a broker's ActiveMQ.DLQ. It sorts dead letters by origin, so that tests can share the queue. */
final class DeadLetterQueue implements AutoCloseable {

    private final Queue<ActiveMQMessage> received = new ConcurrentLinkedQueue<>();
    private final JmsClient client;

    DeadLetterQueue(int port) throws JMSException {
        client = new ClientBuilder(port, connected -> {}).failover().connect();
        client.consume("ActiveMQ.DLQ").jms().setMessageListener(message -> received.add((ActiveMQMessage) message));
    }

    List<ActiveMQMessage> from(String destination) {
        String origin = destination.contains("://") ? destination : "queue://" + destination;
        return received.stream()
                .filter(message -> origin.equals(String.valueOf(message.getOriginalDestination())))
                .toList();
    }

    @Override
    public void close() throws JMSException {
        client.close();
    }
}
