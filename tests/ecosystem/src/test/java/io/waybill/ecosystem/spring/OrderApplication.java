package io.waybill.ecosystem.spring;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.messaging.handler.annotation.Header;

/** An application as it would be written for ActiveMQ. Its settings are in application.properties. */
@SpringBootApplication(proxyBeanMethods = false)
class OrderApplication {

    final Map<String, List<String>> acceptedByMake = new ConcurrentHashMap<>();
    final Set<String> listenerThreads = ConcurrentHashMap.newKeySet();

    private final JmsTemplate jms;

    OrderApplication(JmsTemplate jms) {
        this.jms = jms;
    }

    /** The invoice is sent in the listener's transaction, so a failure takes it back. */
    @JmsListener(destination = "orders", concurrency = "3-3")
    void order(String order, @Header("JMSXGroupID") String make, @Header("JMSXDeliveryCount") int attempt) {
        listenerThreads.add(Thread.currentThread().getName());
        jms.convertAndSend("invoices", order);
        if (order.endsWith("broken") || (order.endsWith("flaky") && attempt == 1)) {
            throw new IllegalStateException("Cannot accept " + order);
        }
        acceptedByMake
                .computeIfAbsent(make, unused -> new CopyOnWriteArrayList<>())
                .add(order);
    }

    @JmsListener(destination = "quotes")
    String quote(String model) {
        return model + " costs 30000";
    }
}
