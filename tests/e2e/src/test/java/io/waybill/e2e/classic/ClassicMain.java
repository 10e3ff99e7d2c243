package io.waybill.e2e.classic;

import java.util.List;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.TransportConnector;
import org.apache.activemq.broker.region.DestinationInterceptor;
import org.apache.activemq.broker.region.policy.ConstantPendingMessageLimitStrategy;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.broker.region.virtual.CompositeQueue;
import org.apache.activemq.broker.region.virtual.CompositeTopic;
import org.apache.activemq.broker.region.virtual.FilteredDestination;
import org.apache.activemq.broker.region.virtual.VirtualDestination;
import org.apache.activemq.broker.region.virtual.VirtualDestinationInterceptor;
import org.apache.activemq.broker.region.virtual.VirtualTopic;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;

/** ActiveMQ Classic on KahaDB, as a process. Compiled only in the {@code classic} profile. */
public final class ClassicMain {

    private static final long SWEEP_MS = 200;

    private ClassicMain() {}

    /** Takes the data folder and the OpenWire port. */
    public static void main(String[] args) throws Exception {
        BrokerService broker = new BrokerService();
        broker.setUseJmx(false);
        broker.setDataDirectory(args[0]);
        broker.setSchedulerSupport(true);
        broker.setSchedulePeriodForDestinationPurge((int) SWEEP_MS);
        broker.setDestinationPolicy(policies());
        broker.setDestinationInterceptors(new DestinationInterceptor[] {virtualDestinations()});
        TransportConnector openWire = broker.addConnector("tcp://127.0.0.1:" + args[1]);
        TransportConnector stomp = broker.addConnector("stomp://127.0.0.1:0");
        broker.start();
        System.out.println(
                "Classic ready tcp://127.0.0.1:" + openWire.getConnectUri().getPort() + " stomp://127.0.0.1:"
                        + stomp.getConnectUri().getPort());
        broker.waitUntilStopped();
    }

    /** The expiry tests would otherwise wait 30 s for each sweep. The rest is what DestinationPolicyIT configures. */
    private static PolicyMap policies() {
        PolicyEntry queues = new PolicyEntry();
        queues.setQueue("ExpiryIT.>");
        queues.setExpireMessagesPeriod(SWEEP_MS);
        PolicyEntry topics = new PolicyEntry();
        topics.setTopic("ExpiryIT.>");
        topics.setExpireMessagesPeriod(SWEEP_MS);
        PolicyEntry prioritized = new PolicyEntry();
        prioritized.setQueue("prioritized.>");
        prioritized.setPrioritizedMessages(true);
        PolicyEntry idle = new PolicyEntry();
        idle.setQueue("idle.>");
        idle.setGcInactiveDestinations(true);
        idle.setInactiveTimeoutBeforeGC(300);
        var five = new ConstantPendingMessageLimitStrategy();
        five.setLimit(5);
        PolicyEntry limited = new PolicyEntry();
        limited.setTopic("limited.>");
        limited.setPendingMessageLimitStrategy(five);
        PolicyMap policies = new PolicyMap();
        policies.setPolicyEntries(List.of(queues, topics, prioritized, idle, limited));
        return policies;
    }

    private static DestinationInterceptor virtualDestinations() throws Exception {
        var big = new FilteredDestination();
        big.setQueue("orders.big");
        big.setSelector("amount > 100");
        var orders = new CompositeQueue();
        orders.setName("orders");
        orders.setForwardTo(List.of(new ActiveMQQueue("orders.all"), new ActiveMQTopic("orders.seen"), big));
        var tapped = new CompositeQueue();
        tapped.setName("tapped");
        tapped.setForwardOnly(false);
        tapped.setForwardTo(List.of(new ActiveMQQueue("tapped.copy")));
        var news = new CompositeTopic();
        news.setName("news");
        news.setForwardTo(List.of(new ActiveMQQueue("news.archive")));
        var usual = new VirtualTopic();
        usual.setName("VirtualTopic.>");
        var interceptor = new VirtualDestinationInterceptor();
        interceptor.setVirtualDestinations(new VirtualDestination[] {usual, orders, tapped, news});
        return interceptor;
    }
}
