package io.waybill.raft;

import java.io.IOException;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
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
    private final PeerClient peers;
    private final Supplier<ClusterView> views;
    private final Supplier<NodeStatus> own;
    private final BooleanSupplier stopping;
    private final BootstrapDecision decision = new BootstrapDecision();
    private volatile boolean founding;
    private String lastWait = "";

    ClusterBootstrap(
            NodeFolder folder,
            PeerClient peers,
            Supplier<ClusterView> views,
            Supplier<NodeStatus> own,
            BooleanSupplier stopping) {
        this.folder = folder;
        this.installer = new SnapshotInstaller(folder);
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
        BootstrapDecision.Step step = decision.decide(views.get(), System.nanoTime());
        if (step instanceof BootstrapDecision.Wait wait) {
            explain("This node is not in a cluster yet: " + wait.why());
            return false;
        }
        return step instanceof BootstrapDecision.Join join ? join(join.source()) : found(singleSequence);
    }

    /** For a member that lacks entries which the leader no longer has. Says whether there is a new store to open. */
    boolean catchUp(Consensus consensus, AppliedPosition stored) throws IOException {
        // Not the one that serves: a new leader may need this node before it can.
        NodeStatus source = views.get().furthest();
        return source != null
                && source.storedIndex() > stored.index()
                && copy(source, position -> {
                    // A source that has all of the log offers its start, and then the log here must stay.
                    boolean isAhead = position.index() > stored.index();
                    if (isAhead) {
                        installer.accept(position, consensus.has(position));
                    }
                    return isAhead;
                });
    }

    /** It says so first and then looks again, so that two nodes cannot both go ahead unseen by each other. */
    private boolean found(long singleSequence) throws IOException {
        founding = true;
        if (!(decision.decide(views.get(), System.nanoTime()) instanceof BootstrapDecision.Found found)) {
            founding = false;
            return false;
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
        return copy(source, position -> {
            if (identity.isFounder()) {
                // A founder is a voter from the log's first entry on, or it joins anew.
                folder.save(position.isStart() ? identity.withVote() : identity.withFreshId());
            }
            installer.accept(position, false);
            return true;
        });
    }

    private boolean copy(NodeStatus source, Acceptance acceptance) throws IOException {
        AppliedPosition position = null;
        try (SnapshotDownload download = new SnapshotDownload(peers, own.get(), source, stopping)) {
            download.saveTo(installer);
            position = download.position;
            lastWait = "";
        } catch (IOException e) {
            explain("Cannot copy the store of node " + source.node() + ": " + e.getMessage());
        }
        if (position != null && acceptance.of(position)) {
            return true;
        }
        installer.discard();
        return false;
    }

    private void explain(String wait) {
        if (!wait.equals(lastWait)) {
            lastWait = wait;
            LOG.info("{}", wait);
        }
    }
}
