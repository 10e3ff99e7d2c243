package io.waybill.ecosystem.joram;

import io.waybill.Waybill;
import java.util.Properties;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.apache.activemq.jndi.ActiveMQInitialContextFactory;
import org.apache.qpid.jms.jndi.JmsInitialContextFactory;
import org.objectweb.jtests.jms.admin.Admin;

/** The suite makes one of these for each test. It gives the test a new broker, through its client's JNDI. */
public final class WaybillAdmin implements Admin {

    enum Client {
        ACTIVEMQ,
        QPID_JMS
    }

    /** The suite has no way to pass an argument. */
    static final ThreadLocal<Client> CLIENT = new ThreadLocal<>();

    /** ActiveMQ's client departs from JMS by default: it allows nested maps, and deserializes only a few packages. */
    private static final String STRICT_JMS = "?jms.nestedMapAndListEnabled=false&jms.trustAllPackages=true";

    private final Properties jndi = new Properties();
    private Waybill broker;

    @Override
    public String getName() {
        return "Waybill";
    }

    @Override
    public void startServer() {
        if (CLIENT.get() == Client.QPID_JMS) {
            broker = Waybill.builder().yaml("listeners: ['amqp://127.0.0.1:0']").start();
            jndi.put(Context.INITIAL_CONTEXT_FACTORY, JmsInitialContextFactory.class.getName());
            return;
        }
        broker = Waybill.inMemory();
        jndi.put(Context.INITIAL_CONTEXT_FACTORY, ActiveMQInitialContextFactory.class.getName());
        jndi.put(Context.PROVIDER_URL, broker.jmsUrl() + STRICT_JMS);
    }

    @Override
    public void stopServer() {
        broker.close();
    }

    @Override
    public Context createContext() throws NamingException {
        return new InitialContext(jndi);
    }

    @Override
    public void createConnectionFactory(String name) {
        if (CLIENT.get() == Client.QPID_JMS) {
            jndi.put("connectionfactory." + name, broker.amqpUrl());
        } else {
            jndi.merge("connectionFactoryNames", name, (earlier, added) -> earlier + "," + added);
        }
    }

    @Override
    public void createQueueConnectionFactory(String name) {
        createConnectionFactory(name);
    }

    @Override
    public void createTopicConnectionFactory(String name) {
        createConnectionFactory(name);
    }

    @Override
    public void createQueue(String name) {
        jndi.put("queue." + name, name);
    }

    @Override
    public void createTopic(String name) {
        jndi.put("topic." + name, name);
    }

    // All that a test made goes with its broker.

    @Override
    public void deleteQueue(String name) {}

    @Override
    public void deleteTopic(String name) {}

    @Override
    public void deleteConnectionFactory(String name) {}

    @Override
    public void deleteQueueConnectionFactory(String name) {}

    @Override
    public void deleteTopicConnectionFactory(String name) {}

    @Override
    public void start() {}

    @Override
    public void stop() {}
}
