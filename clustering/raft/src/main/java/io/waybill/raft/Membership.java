package io.waybill.raft;

import io.waybill.cluster.ClusterRefusal;
import io.waybill.cluster.NodeFailure;
import io.waybill.config.ClusterConfig;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Who is in the cluster: the operator's changes, and the leader's own when a node comes back with an empty disk. */
final class Membership {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);

    private final NodeFolder folder;
    private volatile List<ClusterMember> invited = List.of();
    private volatile CompletableFuture<?> admission = CompletableFuture.completedFuture(null);

    // Only for the thread that calls review.
    private final Map<String, String> problems = new HashMap<>();

    Membership(NodeFolder folder) {
        this.folder = folder;
    }

    List<ClusterMember> invited() {
        return invited;
    }

    /** Acts on what the members have just said. */
    void review(ClusterView view, Consensus consensus) throws IOException {
        view.members().forEach(member -> noteProblem(member, view.problemAt(member), consensus));
        NodeStatus leader = view.leader();
        if (leader == null) {
            return;
        }
        if (!leader.changing()) {
            noteOwnMembership(leader);
        }
        if (leader.equals(view.own)) {
            admitNewcomer(view, consensus);
        } else {
            // Whichever node leads next goes on with them.
            invited = leader.invited();
        }
    }

    /** The view includes the answer from the new member's address. */
    synchronized void invite(ClusterMember member, ClusterView view) {
        for (ClusterMember existing : view.members()) {
            if (existing.isFor(member)) {
                return;
            }
            if (existing.node().equals(member.node()) || existing.address().equals(member.address())) {
                throw notNow("Node " + existing.node() + " is a member already, at " + existing.address()
                        + ". Remove it first");
            }
        }
        if (view.members().size() >= ClusterConfig.MAX_MEMBERS) {
            throw notNow("A cluster has at most " + ClusterConfig.MAX_MEMBERS + " nodes");
        }
        NodeStatus there = view.at(member);
        if (there == null) {
            throw notNow("Node " + member.node() + " must be running at " + member.address()
                    + ", with an empty data folder: " + view.problemAt(member));
        }
        if (there.identity().admitted()) {
            throw notNow("Node " + member.node() + " was removed. Empty its data folder and start it again");
        }
        String tooOld = view.own.formatProblemOf(there);
        if (tooOld != null) {
            throw notNow("Node " + member.node() + " cannot join: " + tooOld);
        }
        invited = Stream.concat(invited.stream(), Stream.of(member)).toList();
        LOG.info("Node {} at {} is invited", member.node(), member.address());
    }

    /** Returns the voters that are left. */
    List<ClusterMember> checkRemoval(String node, ClusterView view) {
        requireMember(node, view);
        if (!admission.isDone()) {
            throw notNow("A node is joining. Wait until it has, or stop it and wait a minute");
        }
        List<ClusterMember> left = view.own.voters().stream()
                .filter(member -> !member.node().equals(node))
                .toList();
        if (2 * left.stream().filter(view::isTaken).count() <= left.size()) {
            throw notNow("Without node " + node + ", too few of the nodes are up to go on");
        }
        return left;
    }

    synchronized void uninvite(Predicate<ClusterMember> which) {
        invited = invited.stream().filter(which.negate()).toList();
    }

    /** The follower of that name, or else the one that lags least. */
    static ClusterMember successor(@Nullable String node, ClusterView view) {
        if (node != null) {
            requireMember(node, view);
        }
        return view.own.voters().stream()
                .filter(member -> view.isTaken(member)
                        && !member.id().equals(view.own.identity().id()))
                .filter(member -> node == null || member.node().equals(node))
                .max(Comparator.comparingLong(
                        member -> Objects.requireNonNull(view.at(member)).storedIndex()))
                .orElseThrow(() -> notNow(
                        node == null ? "No follower is up to take over" : "Node " + node + " is not up as a follower"));
    }

    static ClusterRefusal notNow(String why) {
        return new ClusterRefusal(ClusterRefusal.Kind.NOT_NOW, why);
    }

    private static void requireMember(String node, ClusterView view) {
        List<String> known = view.members().stream().map(ClusterMember::node).toList();
        if (!known.contains(node)) {
            throw new ClusterRefusal(
                    ClusterRefusal.Kind.NO_SUCH_NODE,
                    "There is no node " + node + ". The nodes are " + String.join(", ", known));
        }
    }

    private void noteProblem(ClusterMember member, @Nullable String problem, Consensus consensus) {
        String before = problem == null ? problems.remove(member.node()) : problems.put(member.node(), problem);
        if (problem != null && !problem.equals(before)) {
            LOG.warn("Node {} at {} takes no part: {}", member.node(), member.address(), problem);
        } else if (problem == null && before != null) {
            LOG.info("Node {} answers again", member.node());
            if (!consensus.leads()) {
                consensus.redial(member.id());
            }
        }
    }

    private void noteOwnMembership(NodeStatus leader) throws IOException {
        NodeIdentity identity = folder.identity();
        if (leader.hasVoter(identity.id()) && !identity.admitted()) {
            folder.save(identity.withVote());
            LOG.info("This node has caught up, and has a vote");
        } else if (!leader.hasVoter(identity.id()) && identity.admitted()) {
            throw new NodeFailure(
                    "this node is no longer a member of the cluster. To add it again, empty its data folder first");
        }
    }

    /** One at a time. A newcomer gets its vote only once it has the whole log. */
    private void admitNewcomer(ClusterView view, Consensus consensus) {
        NodeStatus own = view.own;
        uninvite(member -> own.voters().stream().anyMatch(member::isFor));
        if (!admission.isDone() || own.changing()) {
            return;
        }
        for (ClusterMember member : view.members()) {
            NodeStatus there = view.at(member);
            if (there != null
                    && there.hasStore()
                    && !there.identity().admitted()
                    && !own.hasVoter(there.identity().id())) {
                List<ClusterMember> voters = new ArrayList<>(own.voters());
                voters.removeIf(member::isFor);
                voters.add(there.member());
                admission = consensus.changeVoters(voters).whenComplete((done, failure) -> {
                    if (failure == null) {
                        LOG.info("Node {} has joined", member.node());
                    } else {
                        LOG.warn("Node {} could not join yet: {}", member.node(), RatisErrors.words(failure));
                    }
                });
                return;
            }
        }
    }
}
