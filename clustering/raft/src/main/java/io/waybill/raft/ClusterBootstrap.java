package io.waybill.raft;

import io.waybill.cluster.NodeEnvironment;
import io.waybill.config.ClusterConfig;
import java.io.IOException;
import java.util.HashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.ratis.thirdparty.com.google.common.collect.EvictingQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets a node the cluster's store: by founding the cluster, or by copying from a member. Each way ends with files on
 * disk, which the node then opens as after any restart. Only the node's thread drives it.
 */
final class ClusterBootstrap {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterBootstrap.class);

    private interface Acceptance {
        /** Returns false if the copy is of no use after all. */
        boolean of(AppliedPosition position) throws IOException;
    }

    private final NodeFolder folder;
    private final SnapshotInstaller installer;
    private final NodeEnvironment.TraceCheck traceCheck;
    private final PeerClient peers;
    private final Supplier<ClusterView> views;
    private final Supplier<NodeStatus> own;
    private final BooleanSupplier stopping;
    private final BootstrapDecision decision = new BootstrapDecision();

    /** What it has last said, so that nodes which take turns to fail do not fill the log. */
    private final Queue<String> explained = EvictingQueue.create(ClusterConfig.MAX_MEMBERS);

    /** The nodes that have failed to give a copy, since each last had a turn. */
    private final Set<String> failedSources = new HashSet<>();

    private volatile boolean founding;

    ClusterBootstrap(
            NodeFolder folder,
            NodeEnvironment.TraceCheck traceCheck,
            PeerClient peers,
            Supplier<ClusterView> views,
            Supplier<NodeStatus> own,
            BooleanSupplier stopping) {
        this.folder = folder;
        this.installer = new SnapshotInstaller(folder);
        this.traceCheck = traceCheck;
        this.peers = peers;
        this.views = views;
        this.own = own;
        this.stopping = stopping;
    }

    boolean isFounding() {
        return founding;
    }

    /** Tries once, and says whether there is now a store to open. A single broker's store ends at that sequence. */
    boolean form(long singleSequence) throws IOException {
        ClusterView view = views.get();
        BootstrapDecision.Step step = decision.decide(view, System.nanoTime());
        if (step instanceof BootstrapDecision.Wait wait) {
            explain("This node is not in a cluster yet: " + wait.why());
            return false;
        }
        return step instanceof BootstrapDecision.Join join
                ? join(sourceOrStandIn(join.source(), view, Long.MIN_VALUE))
                : found(singleSequence);
    }

    /** For a member that lacks entries which the leader no longer has. Says whether there is a new store to open. */
    boolean catchUp(Consensus consensus, AppliedPosition stored) throws IOException {
        // Not the one that serves: a new leader may need this node before it can.
        ClusterView view = views.get();
        NodeStatus source = view.furthest();
        return source != null
                && source.storedIndex() > stored.index()
                && copy(sourceOrStandIn(source, view, stored.index() + 1), 0, position -> {
                    // A source that has all of the log offers its start, and then the log here must stay.
                    boolean isAhead = position.index() > stored.index();
                    if (isAhead) {
                        installer.accept(position, consensus.has(position));
                    }
                    return isAhead;
                });
    }

    /**
     * For a member whose store cannot be opened. Its log, its votes and its position stay, so Raft forgets nothing: any
     * store that has the records up to that position will do. Says whether there is a new store to open.
     */
    boolean replaceStore() throws IOException {
        AppliedPosition saved = Objects.requireNonNull(folder.position());
        ClusterView view = views.get();
        NodeStatus source = view.furthest();
        if (source == null) {
            explain("This node waits for another that has a store to copy");
            return false;
        }
        return copy(sourceOrStandIn(source, view, Long.MIN_VALUE), saved.sequence(), position -> {
            installer.accept(saved, true);
            return true;
        });
    }

    /** After a failure, as for damage, the other nodes that have stored up to that index get their turns. */
    private NodeStatus sourceOrStandIn(NodeStatus best, ClusterView view, long minIndex) {
        Optional<NodeStatus> untried = Stream.concat(Stream.of(best), view.sameCluster().stream())
                .filter(each -> each.hasStore() && !each.equals(view.own) && each.storedIndex() >= minIndex)
                .filter(each -> Objects.equals(
                        each.identity().cluster(), best.identity().cluster()))
                .filter(each -> !failedSources.contains(each.node()))
                .findFirst();
        if (untried.isEmpty()) {
            failedSources.clear();
        }
        return untried.orElse(best);
    }

    /** It says so first and then looks again, so that two nodes cannot both go ahead unseen by each other. */
    private boolean found(long singleSequence) throws IOException {
        founding = true;
        ClusterView view = views.get();
        if (!(decision.decide(view, System.nanoTime()) instanceof BootstrapDecision.Found found)) {
            founding = false;
            return false;
        }
        if (singleSequence == 0) {
            // A new cluster has no data that a member which comes late could be shut out from.
            folder.raiseFormat(FormatGate.readByAllThatAnswer(view));
        }
        folder.save(AppliedPosition.start(singleSequence));
        folder.save(folder.identity().in(UUID.randomUUID(), found.voters()).withVote());
        LOG.info("This node founds the cluster{}", singleSequence > 0 ? ", with the data that it holds" : "");
        return true;
    }

    private boolean join(NodeStatus source) throws IOException {
        NodeIdentity theirs = source.identity();
        NodeIdentity identity = folder.identity().in(Objects.requireNonNull(theirs.cluster()), theirs.founders());
        folder.forgetPosition();
        folder.save(identity);
        return copy(source, 0, position -> {
            if (identity.isFounder()) {
                // A founder is a voter from the log's first entry on, or it joins anew.
                folder.save(position.isStart() ? identity.withVote() : identity.withFreshId());
            }
            installer.accept(position, false);
            return true;
        });
    }

    private boolean copy(NodeStatus source, long minSequence, Acceptance acceptance) throws IOException {
        AppliedPosition position = null;
        try (SnapshotDownload download = new SnapshotDownload(peers, own.get(), source, stopping)) {
            download.saveTo(installer);
            installer.checkTrace(traceCheck, download::keepOpen);
            installer.check(Math.max(minSequence, download.position.sequence()), download::keepOpen);
            position = download.position;
            failedSources.clear();
            explained.clear();
        } catch (IOException e) {
            failedSources.add(source.node());
            explain("Cannot copy the store of node " + source.node() + ": " + e.getMessage());
        }
        if (position != null && acceptance.of(position)) {
            return true;
        }
        installer.discard();
        return false;
    }

    private void explain(String wait) {
        if (!explained.contains(wait)) {
            explained.add(wait);
            LOG.info("{}", wait);
        }
    }
}
