package io.waybill.support.load;

import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.net.URI;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.qpid.jms.JmsConnectionListener;
import org.apache.qpid.jms.message.JmsInboundMessageDispatch;

/** Rises when Qpid JMS loses its link, and again when it has a new one. */
final class ReconnectCounter implements JmsConnectionListener {

    private final AtomicInteger changes = new AtomicInteger();

    int get() {
        return changes.get();
    }

    @Override
    public void onConnectionInterrupted(URI from) {
        changes.incrementAndGet();
    }

    @Override
    public void onConnectionRestored(URI to) {
        changes.incrementAndGet();
    }

    @Override
    public void onConnectionEstablished(URI to) {}

    @Override
    public void onConnectionFailure(Throwable cause) {}

    @Override
    public void onInboundMessage(JmsInboundMessageDispatch message) {}

    @Override
    public void onSessionClosed(Session session, Throwable cause) {}

    @Override
    public void onConsumerClosed(MessageConsumer consumer, Throwable cause) {}

    @Override
    public void onProducerClosed(MessageProducer producer, Throwable cause) {}
}
