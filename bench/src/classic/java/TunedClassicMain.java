import java.io.File;
import java.util.List;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.group.SimpleMessageGroupMapFactory;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.store.kahadb.KahaDBPersistenceAdapter;

/**
 * Runs ActiveMQ Classic with its fastest settings that still sync before they confirm. Arguments: data folder,
 * OpenWire port and, if it is wanted, STOMP port. The properties {@code site.name} and {@code site.bridge} put it in a
 * network, and {@code tls.port}, {@code scheduler} and {@code advisories} switch on what they name.
 *
 * <p>It stands outside the main sources because only {@code bench/run} downloads the broker it compiles against.
 */
public final class TunedClassicMain {
    private TunedClassicMain() {}

    public static void main(String[] arguments) throws Exception {
        File data = new File(arguments[0]);

        KahaDBPersistenceAdapter store = new KahaDBPersistenceAdapter();
        store.setDirectory(new File(data, "kahadb"));
        store.setJournalDiskSyncStrategy("always");
        store.setPreallocationStrategy("zeros");
        store.setConcurrentStoreAndDispatchQueues(true);

        // Queues only: on a topic, a policy would cut the prefetch below what optimizeAcknowledge waits for.
        PolicyEntry allQueues = unboundedGroups(">");

        // Classic reads a backlog's next page when an acknowledgement wakes it. Four optimizing consumers can hold
        // 2,600 messages without sending one, so the default page of 200 stalls the drain for 30 s at a time.
        PolicyEntry backlog = unboundedGroups("backlog");
        backlog.setMaxPageSize(3_000);
        PolicyEntry bridged = unboundedGroups("bridge.>");
        bridged.setMaxPageSize(3_000);
        PolicyMap policies = new PolicyMap();
        policies.setPolicyEntries(List.of(allQueues, backlog, bridged));

        BrokerService broker = new BrokerService();
        broker.setDataDirectoryFile(data);
        broker.setPersistenceAdapter(store);
        broker.setDestinationPolicy(policies);
        broker.setUseJmx(false);
        broker.setAdvisorySupport(Boolean.getBoolean("advisories"));
        broker.setSchedulerSupport(Boolean.getBoolean("scheduler"));
        broker.getSystemUsage().getMemoryUsage().setPercentOfJvmHeap(70);
        broker.addConnector(System.getProperty("scheme", "tcp") + "://127.0.0.1:" + arguments[1]);
        if (arguments.length > 2) {
            broker.addConnector("stomp://127.0.0.1:" + arguments[2]);
        }
        if (System.getProperty("tls.port") != null) {
            broker.addConnector("ssl://127.0.0.1:" + System.getProperty("tls.port"));
        }
        joinNetwork(broker);
        broker.start();
        broker.waitUntilStopped();
    }

    private static void joinNetwork(BrokerService broker) throws Exception {
        String name = System.getProperty("site.name");
        String bridge = System.getProperty("site.bridge");
        if (name != null) {
            broker.setBrokerName(name);
        }
        if (bridge != null) {
            broker.addNetworkConnector(bridge);
        }
    }

    /** The default map forgets all but 1,024 groups, and their order with them. */
    private static PolicyEntry unboundedGroups(String queues) {
        PolicyEntry policy = new PolicyEntry();
        policy.setQueue(queues);
        policy.setMessageGroupMapFactory(new SimpleMessageGroupMapFactory());
        return policy;
    }
}
