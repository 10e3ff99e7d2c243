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
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Who is in the cluster: the operator's changes, and the leader's own when a node comes back with an empty disk. */
final class Membership {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);

    private final NodeFolder folder;
    private volatile List<ClusterMember> invited = List.of();
    private volatile CompletableFuture<?> seating = CompletableFuture.completedFuture(null);

    // Only for the thread that calls review.
    private final Map<String, String> troubles = new HashMap<>();

    Membership(NodeFolder folder) {
        this.folder = folder;
    }

    List<ClusterMember> invited() {
        return invited;
    }

    /** Acts on what the members have just said. */
    void review(ClusterView survey, Consensus consensus) throws IOException {
        survey.members().forEach(seat -> noteTrouble(seat, survey.troubleAt(seat), consensus));
        NodeStatus leader = survey.leader();
        if (leader == null) {
            return;
        }
        if (!leader.changing()) {
            noteOwnSeat(leader);
        }
        if (leader.equals(survey.own)) {
            seatNewcomer(survey, consensus);
        } else {
            // Whichever node leads next goes on with them.
            invited = leader.invited();
        }
    }

    /** The survey has asked at the seat's address too. */
    synchronized void invite(ClusterMember seat, ClusterView survey) {
        for (ClusterMember member : survey.members()) {
            if (member.isFor(seat)) {
                return;
            }
            if (member.node().equals(seat.node()) || member.address().equals(seat.address())) {
                throw notNow(
                        "Node " + member.node() + " is a member already, at " + member.address() + ". Remove it first");
            }
        }
        if (survey.members().size() >= ClusterConfig.MAX_MEMBERS) {
            throw notNow("A cluster has at most " + ClusterConfig.MAX_MEMBERS + " nodes");
        }
        NodeStatus there = survey.at(seat);
        if (there == null) {
            throw notNow("Node " + seat.node() + " must be running at " + seat.address()
                    + ", with an empty data folder: " + survey.troubleAt(seat));
        }
        if (there.card().admitted()) {
            throw notNow("Node " + seat.node() + " was removed. Empty its data folder and start it again");
        }
        invited = Stream.concat(invited.stream(), Stream.of(seat)).toList();
        LOG.info("Node {} at {} is invited", seat.node(), seat.address());
    }

    /** Returns the seats that are left. */
    List<ClusterMember> checkRemoval(String node, ClusterView survey) {
        if (survey.members().stream().noneMatch(seat -> seat.node().equals(node))) {
            throw noSuchNode(node, survey);
        }
        if (!seating.isDone()) {
            throw notNow("A node is joining. Wait until it has, or stop it and wait a minute");
        }
        List<ClusterMember> left = survey.own.seats().stream()
                .filter(seat -> !seat.node().equals(node))
                .toList();
        if (2 * left.stream().filter(survey::isTaken).count() <= left.size()) {
            throw notNow("Without node " + node + ", too few of the nodes are up to go on");
        }
        return left;
    }

    synchronized void uninvite(Predicate<ClusterMember> which) {
        invited = invited.stream().filter(which.negate()).toList();
    }

    /** The follower of that name, or else the one that lags least. */
    static ClusterMember heir(@Nullable String node, ClusterView survey) {
        if (node != null
                && survey.members().stream().noneMatch(seat -> seat.node().equals(node))) {
            throw noSuchNode(node, survey);
        }
        return survey.own.seats().stream()
                .filter(seat -> survey.isTaken(seat)
                        && !seat.id().equals(survey.own.card().id()))
                .filter(seat -> node == null || seat.node().equals(node))
                .max(Comparator.comparingLong(
                        seat -> Objects.requireNonNull(survey.at(seat)).storedIndex()))
                .orElseThrow(() -> notNow(
                        node == null ? "No follower is up to take over" : "Node " + node + " is not up as a follower"));
    }

    static ClusterRefusal notNow(String why) {
        return new ClusterRefusal(ClusterRefusal.Kind.NOT_NOW, why);
    }

    private static ClusterRefusal noSuchNode(String node, ClusterView survey) {
        String known = survey.members().stream().map(ClusterMember::node).collect(Collectors.joining(", "));
        return new ClusterRefusal(
                ClusterRefusal.Kind.NO_SUCH_NODE, "There is no node " + node + ". The nodes are " + known);
    }

    private void noteTrouble(ClusterMember seat, @Nullable String trouble, Consensus consensus) {
        String before = trouble == null ? troubles.remove(seat.node()) : troubles.put(seat.node(), trouble);
        if (trouble != null && !trouble.equals(before)) {
            LOG.warn("Node {} at {} takes no part: {}", seat.node(), seat.address(), trouble);
        } else if (trouble == null && before != null) {
            LOG.info("Node {} answers again", seat.node());
            if (!consensus.leads()) {
                consensus.redial(seat.id());
            }
        }
    }

    private void noteOwnSeat(NodeStatus leader) throws IOException {
        NodeIdentity card = folder.card();
        if (leader.seats(card.id()) && !card.admitted()) {
            folder.save(card.withVote());
            LOG.info("This node has caught up, and has a vote");
        } else if (!leader.seats(card.id()) && card.admitted()) {
            throw new NodeFailure(
                    "this node is no longer a member of the cluster. To add it again, empty its data folder first");
        }
    }

    /** One at a time. The seat changes hands only once the newcomer has the whole log. */
    private void seatNewcomer(ClusterView survey, Consensus consensus) {
        NodeStatus own = survey.own;
        uninvite(seat -> own.seats().stream().anyMatch(seat::isFor));
        if (!seating.isDone() || own.changing()) {
            return;
        }
        for (ClusterMember seat : survey.members()) {
            NodeStatus there = survey.at(seat);
            if (there != null
                    && there.hasStore()
                    && !there.card().admitted()
                    && !own.seats(there.card().id())) {
                List<ClusterMember> seats = new ArrayList<>(own.seats());
                seats.removeIf(seat::isFor);
                seats.add(there.seat());
                seating = consensus.changeSeats(seats).whenComplete((done, failure) -> {
                    if (failure == null) {
                        LOG.info("Node {} has joined", seat.node());
                    } else {
                        LOG.warn("Node {} could not join yet: {}", seat.node(), RatisErrors.words(failure));
                    }
                });
                return;
            }
        }
    }
}
