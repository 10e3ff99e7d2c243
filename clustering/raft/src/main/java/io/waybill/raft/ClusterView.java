package io.waybill.raft;

import io.waybill.cluster.ClusterStatus;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What this node and the others said of themselves at one moment, and what follows from it. */
final class ClusterView {
    /** One of the first two is null. {@code lacksSecret} says that it was believed without a proof. */
    record Answer(@Nullable NodeStatus presence, @Nullable String failure, boolean lacksSecret) {
        Answer(@Nullable NodeStatus presence, @Nullable String failure) {
            this(presence, failure, false);
        }
    }

    private static final Answer NOT_ASKED = new Answer(null, "it has not been asked yet");

    final NodeStatus own;
    private final Map<String, Answer> byAddress;

    ClusterView(NodeStatus own, Map<String, Answer> others) {
        this.own = own;
        this.byAddress = new HashMap<>(others);
        byAddress.put(own.address(), new Answer(own, null));
    }

    /** Asks the members that this node knows of, and then those that only they know of. */
    static CompletableFuture<ClusterView> take(
            Supplier<NodeStatus> own, Collection<String> configured, PeerClient peers) {
        NodeStatus self = own.get();
        Set<String> addresses = addressesKnownTo(self);
        if (!self.card().admitted()) {
            addresses.addAll(configured);
        }
        return new ClusterView(self, Map.of()).extend(addresses, own, peers).thenCompose(first -> {
            NodeStatus leader = first.leader();
            return first.extend(leader == null ? Set.of() : addressesKnownTo(leader), own, peers);
        });
    }

    /** Why whatever answered at that seat's address is of no use for it, or null if it is. */
    @Nullable
    String troubleAt(ClusterMember seat) {
        Answer answer = byAddress.getOrDefault(seat.address(), NOT_ASKED);
        NodeStatus there = answer.presence;
        if (there == null) {
            return answer.failure;
        }
        if (isForeign(there)) {
            return there.card().name().equals(own.card().name())
                    ? "it belongs to another cluster of the same name, so it is refused"
                    : "it belongs to another cluster, " + there.card().name() + ", so it is refused";
        }
        if (!there.seat().isFor(seat)) {
            return "node " + there.node() + " at " + there.address() + " answers there";
        }
        return there.single() && own.card().cluster() != null
                ? "it holds the data of a single broker, so it is refused"
                : null;
    }

    /** Null if there is {@link #troubleAt} it. */
    @Nullable
    NodeStatus at(ClusterMember seat) {
        return troubleAt(seat) == null ? byAddress.getOrDefault(seat.address(), NOT_ASKED).presence : null;
    }

    boolean lacksSecret(ClusterMember seat) {
        return byAddress.getOrDefault(seat.address(), NOT_ASKED).lacksSecret;
    }

    /** Whether the seat's own holder answered, and so could vote. */
    boolean isTaken(ClusterMember seat) {
        NodeStatus there = at(seat);
        return there != null && there.hasStore() && there.card().id().equals(seat.id());
    }

    /** Those that answered and may be of this cluster, this node too. */
    List<NodeStatus> kin() {
        return byAddress.values().stream()
                .flatMap(answer -> Stream.ofNullable(answer.presence))
                .filter(each -> !isForeign(each))
                .toList();
    }

    /** The node that serves clients. One that has not yet noticed that it was deposed does not count. */
    @Nullable
    NodeStatus leader() {
        return kin().stream()
                .filter(each -> each.stage() == NodeStatus.Stage.SERVING && each.term() >= own.term())
                .max(Comparator.comparingLong(NodeStatus::term))
                .orElse(null);
    }

    /** The leader, or else the node whose store has come furthest. */
    @Nullable
    NodeStatus furthest() {
        NodeStatus leader = leader();
        return leader != null
                ? leader
                : kin().stream()
                        .filter(NodeStatus::hasStore)
                        .max(Comparator.comparingLong(NodeStatus::storedIndex))
                        .orElse(null);
    }

    /** The members and the invited, by name, as the leader has them if there is one. */
    List<ClusterMember> members() {
        NodeStatus best = Objects.requireNonNullElse(leader(), own);
        Map<String, ClusterMember> byNode = new TreeMap<>();
        Stream.concat(best.invited().stream(), best.seats().stream()).forEach(seat -> byNode.put(seat.node(), seat));
        return List.copyOf(byNode.values());
    }

    ClusterStatus status(boolean portOpen) {
        NodeStatus leader = leader();
        return new ClusterStatus(
                own.card().name(),
                own.node(),
                leader == null ? null : leader.node(),
                leader == null ? own.term() : leader.term(),
                portOpen,
                members().stream().map(seat -> member(seat, leader)).toList());
    }

    private ClusterStatus.Member member(ClusterMember seat, @Nullable NodeStatus leader) {
        NodeStatus there = at(seat);
        if (there == null) {
            return new ClusterStatus.Member(
                    seat.node(), seat.address(), null, ClusterStatus.Role.UNREACHABLE, null, troubleAt(seat));
        }
        ClusterStatus.Role role;
        if (there.equals(leader)) {
            role = ClusterStatus.Role.LEADER;
        } else if (!isTaken(seat) || !there.card().admitted()) {
            role = ClusterStatus.Role.JOINING;
        } else {
            role = there.stage() == NodeStatus.Stage.FOLLOWING
                    ? ClusterStatus.Role.FOLLOWER
                    : ClusterStatus.Role.CANDIDATE;
        }
        NodeStatus ahead = furthest();
        Long lag = ahead == null || !there.hasStore() ? null : Math.max(0, ahead.storedIndex() - there.storedIndex());
        String trouble = lacksSecret(seat) ? "it has no cluster.secret yet, which keeps every node's port open" : null;
        return new ClusterStatus.Member(seat.node(), seat.address(), there.url(), role, lag, trouble);
    }

    private boolean isForeign(NodeStatus other) {
        UUID ours = own.card().cluster();
        UUID theirs = other.card().cluster();
        return !other.card().name().equals(own.card().name())
                || (ours != null && theirs != null && !ours.equals(theirs));
    }

    CompletableFuture<ClusterView> extend(Set<String> addresses, Supplier<NodeStatus> self, PeerClient peers) {
        Map<String, CompletableFuture<Answer>> asked = new HashMap<>();
        for (String address : addresses) {
            if (!byAddress.containsKey(address)) {
                asked.put(address, peers.presenceAt(address));
            }
        }
        return CompletableFuture.allOf(asked.values().toArray(CompletableFuture<?>[]::new))
                .thenApply(unused -> {
                    Map<String, Answer> all = new HashMap<>(byAddress);
                    asked.forEach((address, answer) -> all.put(address, answer.join()));
                    return new ClusterView(self.get(), all);
                });
    }

    private static Set<String> addressesKnownTo(NodeStatus node) {
        return Stream.concat(node.seats().stream(), node.invited().stream())
                .map(ClusterMember::address)
                .collect(Collectors.toCollection(HashSet::new));
    }
}
