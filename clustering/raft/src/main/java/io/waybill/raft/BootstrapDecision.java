package io.waybill.raft;

import io.waybill.cluster.NodeFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * Decides what a node without the cluster's store does: copy it from a member, found the cluster, or wait. A node that
 * was wiped looks just like a new one, so none founds a cluster while another might have one already.
 */
final class BootstrapDecision {
    /** How long the nodes that are there wait for the others, before a majority is enough. */
    private static final long GRACE_NS = TimeUnit.SECONDS.toNanos(10);

    sealed interface Step {}

    record Join(NodeStatus source) implements Step {}

    record Found(List<ClusterMember> voters) implements Step {}

    record Wait(String why) implements Step {}

    private Set<String> present = Set.of();
    private long presentSinceNs;

    Step decide(ClusterView view, long nowNs) {
        NodeStatus own = view.own;
        List<NodeStatus> others =
                view.sameCluster().stream().filter(each -> !each.equals(own)).toList();
        List<NodeStatus> members = others.stream().filter(NodeStatus::hasStore).toList();
        if (!members.isEmpty()) {
            return join(view, members);
        }
        if (own.identity().cluster() != null
                || others.stream().anyMatch(each -> each.identity().cluster() != null)) {
            return new Wait("no node that has the cluster's store answers");
        }
        return found(view, nowNs);
    }

    private static Step join(ClusterView view, List<NodeStatus> members) {
        NodeStatus own = view.own;
        NodeStatus source = Objects.requireNonNullElse(view.leader(), members.get(0));
        if (own.single()) {
            throw new NodeFailure("its data folder holds a single broker's data, and the cluster has formed without it."
                    + " To keep that data, stop the other nodes, empty their folders and start them all again;"
                    + " to join them, empty this folder");
        }
        if (view.leader() == null
                && members.stream()
                                .map(each -> each.identity().cluster())
                                .distinct()
                                .count()
                        > 1) {
            return new Wait("the nodes that answer belong to different clusters, and none leads");
        }
        return source.expects(own.member())
                ? new Join(source)
                : new Wait("it is no member yet; run: waybill cluster add " + own.node() + " " + own.address());
    }

    private Step found(ClusterView view, long nowNs) {
        NodeStatus own = view.own;
        List<NodeStatus> there = new ArrayList<>();
        List<String> missing = new ArrayList<>();
        for (ClusterMember member : own.voters()) {
            NodeStatus status = view.at(member);
            if (status == null) {
                missing.add("node " + member.node() + " (" + view.problemAt(member) + ")");
            } else if (!status.voters().equals(own.voters())) {
                return new Wait("node " + member.node() + " has other members in its configuration");
            } else {
                there.add(status);
            }
        }
        Set<String> nodes = there.stream().map(NodeStatus::node).collect(Collectors.toSet());
        if (!nodes.equals(present)) {
            present = nodes;
            presentSinceNs = nowNs;
        }
        if (!missing.isEmpty() && (there.size() <= missing.size() || nowNs - presentSinceNs < GRACE_NS)) {
            return new Wait("it waits for " + String.join(" and ", missing));
        }
        return chooseFounder(view, there);
    }

    /** The one with data, or else the first by name. */
    private static Step chooseFounder(ClusterView view, List<NodeStatus> there) {
        List<String> withData =
                there.stream().filter(NodeStatus::single).map(NodeStatus::node).toList();
        if (withData.size() > 1) {
            return new Wait("nodes " + String.join(" and ", withData)
                    + " each hold a single broker's data; empty all folders but one");
        }
        String founder = there.stream()
                .filter(each -> each.stage() == NodeStatus.Stage.FOUNDING && !each.equals(view.own))
                .map(NodeStatus::node)
                .findFirst()
                .orElse(withData.isEmpty() ? there.get(0).node() : withData.get(0));
        if (!founder.equals(view.own.node())) {
            return new Wait("node " + founder + " is to found the cluster");
        }
        return new Found(view.own.voters().stream()
                .map(member -> {
                    NodeStatus holder = view.at(member);
                    return holder == null ? member : holder.member();
                })
                .toList());
    }
}
