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
    record Answer(@Nullable NodeStatus status, @Nullable String failure, boolean lacksSecret) {
        Answer(@Nullable NodeStatus status, @Nullable String failure) {
            this(status, failure, false);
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
        if (!self.identity().admitted()) {
            addresses.addAll(configured);
        }
        return new ClusterView(self, Map.of()).extend(addresses, own, peers).thenCompose(first -> {
            NodeStatus leader = first.leader();
            return first.extend(leader == null ? Set.of() : addressesKnownTo(leader), own, peers);
        });
    }

    /** Why whatever answered at that member's address is of no use for it, or null if it is. */
    @Nullable
    String problemAt(ClusterMember member) {
        Answer answer = byAddress.getOrDefault(member.address(), NOT_ASKED);
        NodeStatus there = answer.status;
        if (there == null) {
            return answer.failure;
        }
        if (isForeign(there)) {
            return there.identity().name().equals(own.identity().name())
                    ? "it belongs to another cluster of the same name, so it is refused"
                    : "it belongs to another cluster, " + there.identity().name() + ", so it is refused";
        }
        if (!there.member().isFor(member)) {
            return "node " + there.node() + " at " + there.address() + " answers there";
        }
        return there.single() && own.identity().cluster() != null
                ? "it holds the data of a single broker, so it is refused"
                : null;
    }

    /** Null if there is {@link #problemAt} it. */
    @Nullable
    NodeStatus at(ClusterMember member) {
        return problemAt(member) == null ? byAddress.getOrDefault(member.address(), NOT_ASKED).status : null;
    }

    boolean lacksSecret(ClusterMember member) {
        return byAddress.getOrDefault(member.address(), NOT_ASKED).lacksSecret;
    }

    /** Whether that very member answered, and so could vote. */
    boolean isTaken(ClusterMember member) {
        NodeStatus there = at(member);
        return there != null && there.hasStore() && there.identity().id().equals(member.id());
    }

    /** Those that answered and may be of this cluster, this node too. */
    List<NodeStatus> sameCluster() {
        return byAddress.values().stream()
                .flatMap(answer -> Stream.ofNullable(answer.status))
                .filter(each -> !isForeign(each))
                .toList();
    }

    /** The node that serves clients. One that has not yet noticed that it was deposed does not count. */
    @Nullable
    NodeStatus leader() {
        return sameCluster().stream()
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
                : sameCluster().stream()
                        .filter(NodeStatus::hasStore)
                        .max(Comparator.comparingLong(NodeStatus::storedIndex))
                        .orElse(null);
    }

    /** The members and the invited, by name, as the leader has them if there is one. */
    List<ClusterMember> members() {
        NodeStatus best = Objects.requireNonNullElse(leader(), own);
        Map<String, ClusterMember> byNode = new TreeMap<>();
        Stream.concat(best.invited().stream(), best.voters().stream())
                .forEach(member -> byNode.put(member.node(), member));
        return List.copyOf(byNode.values());
    }

    ClusterStatus status(boolean portOpen) {
        NodeStatus leader = leader();
        return new ClusterStatus(
                own.identity().name(),
                own.node(),
                leader == null ? null : leader.node(),
                leader == null ? own.term() : leader.term(),
                portOpen,
                members().stream().map(member -> describe(member, leader)).toList());
    }

    private ClusterStatus.Member describe(ClusterMember member, @Nullable NodeStatus leader) {
        NodeStatus there = at(member);
        if (there == null) {
            return new ClusterStatus.Member(
                    member.node(),
                    member.address(),
                    null,
                    ClusterStatus.Role.UNREACHABLE,
                    null,
                    null,
                    problemAt(member));
        }
        ClusterStatus.Role role;
        if (there.equals(leader)) {
            role = ClusterStatus.Role.LEADER;
        } else if (!isTaken(member) || !there.identity().admitted()) {
            role = ClusterStatus.Role.JOINING;
        } else {
            role = there.stage() == NodeStatus.Stage.FOLLOWING
                    ? ClusterStatus.Role.FOLLOWER
                    : ClusterStatus.Role.CANDIDATE;
        }
        NodeStatus ahead = furthest();
        Long lag = ahead == null || !there.hasStore() ? null : Math.max(0, ahead.storedIndex() - there.storedIndex());

        return new ClusterStatus.Member(
                member.node(), member.address(), there.url(), role, lag, there.format(), troubleOf(member, there));
    }

    private @Nullable String troubleOf(ClusterMember member, NodeStatus there) {
        if (lacksSecret(member)) {
            return "it has no cluster.secret yet, which keeps every node's port open";
        }
        return own.format() < own.newestFormat() && there.newestFormat() < own.newestFormat()
                ? "it runs an earlier release, which keeps every node's store at format " + own.format()
                : own.formatProblemOf(there);
    }

    private boolean isForeign(NodeStatus other) {
        UUID ours = own.identity().cluster();
        UUID theirs = other.identity().cluster();
        return !other.identity().name().equals(own.identity().name())
                || (ours != null && theirs != null && !ours.equals(theirs));
    }

    CompletableFuture<ClusterView> extend(Set<String> addresses, Supplier<NodeStatus> self, PeerClient peers) {
        Map<String, CompletableFuture<Answer>> asked = new HashMap<>();
        for (String address : addresses) {
            if (!byAddress.containsKey(address)) {
                asked.put(address, peers.statusAt(address));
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
        return Stream.concat(node.voters().stream(), node.invited().stream())
                .map(ClusterMember::address)
                .collect(Collectors.toCollection(HashSet::new));
    }
}
