package io.waybill.bridge.scenario;

import io.waybill.bridge.memory.MemoryNetwork;
import io.waybill.config.BridgeRules;
import io.waybill.config.NetworkConnector;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.home.HomeChoice;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPattern;
import io.waybill.core.policy.HomeMap;
import io.waybill.core.policy.RoutePolicy;
import io.waybill.core.record.Change;
import io.waybill.core.state.Entry;
import io.waybill.core.status.HomesStatus;
import io.waybill.core.status.MessageLocation;
import io.waybill.core.status.MessagePage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Brokers with a duplex bridge between each two, and one list of homes for the queue {@link #ORDERS}. */
final class HomeMesh {
    static final Destination ORDERS = Destination.queue("orders");
    static final List<String> GROUPS = IntStream.rangeClosed('A', 'z')
            .filter(Character::isLetter)
            .mapToObj(Character::toString)
            .toList();

    private static final BridgeRules DUPLEX =
            new BridgeRules(true, 1, 1, true, false, true, 20, true, false, false, List.of(), List.of(), List.of());

    final TestNetwork network = new TestNetwork();
    final Map<String, TestBroker> brokers = new LinkedHashMap<>();
    private final Map<String, NetworkConnector[]> connectors = new HashMap<>();

    static HomeMap homes(String... names) {
        return new HomeMap(List.of(new HomeMap.Rule(DestinationPattern.parse("orders.>"), List.of(names))));
    }

    static List<String> groupsOf(String home, HomeMap map) {
        return GROUPS.stream()
                .filter(group -> HomeChoice.allows(map.homesOf(ORDERS.name()), Entry.groupKey(group), home))
                .toList();
    }

    HomeMesh start(HomeMap map, String... names) {
        for (String name : names) {
            connectors.put(
                    name,
                    brokers.keySet().stream()
                            .map(peer -> MemoryNetwork.connector(peer, DUPLEX))
                            .toArray(NetworkConnector[]::new));
            brokers.put(name, network.start(name, RoutePolicy.DEFAULT, map, connectors.get(name)));
        }
        network.runFor(1500);
        return this;
    }

    TestBroker get(String name) {
        return brokers.get(name);
    }

    /** Once its clients' sends and acknowledgements are stored, so that none is lost or repeated. */
    TestBroker restart(String name) {
        var logged = new AtomicBoolean();
        get(name).engine.inspector().whenLogged(() -> logged.set(true));
        network.runUntil(() -> logged.get() || !network.isRunning(get(name)));
        brokers.put(name, network.restart(get(name), connectors.get(name)));
        return get(name);
    }

    void reload(HomeMap map, String... names) {
        Stream.of(names).forEach(name -> get(name).reload(map));
    }

    /** One message of each group. */
    void sendAt(String name, List<String> groups, String suffix) {
        groups.forEach(group -> get(name).client.send(ORDERS, group + suffix));
    }

    /** What is on a broker's own queue, oldest first. */
    List<String> labelsOn(String name) {
        List<MessagePage> page = new ArrayList<>();
        try {
            get(name).engine.inspector().messages(ORDERS, 0, 1000, page::add);
        } catch (Refusal noSuchQueue) {
            return List.of();
        }
        network.runUntil(() -> !page.isEmpty());
        return page.get(0).messages().stream()
                .map(each -> each.message().correlationId())
                .toList();
    }

    MessageLocation where(String name, String label) {
        long sequence = get(name).stored().stream()
                .filter(record -> record.change() instanceof Change.Stored stored
                        && label.equals(stored.message().correlationId()))
                .findFirst()
                .orElseThrow()
                .sequence();
        List<MessageLocation> found = new ArrayList<>();
        get(name).engine.inspector().explain(sequence, found::addAll);
        network.runUntil(() -> !found.isEmpty());
        return found.get(0);
    }

    HomesStatus statusOn(String name) {
        return get(name).engine.homes().statusOf(ORDERS);
    }
}
