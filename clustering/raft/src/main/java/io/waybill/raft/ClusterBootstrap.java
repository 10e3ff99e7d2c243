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
        boolean of(AppliedPosition mark) throws IOException;
    }

    private final NodeFolder folder;
    private final SnapshotInstaller incoming;
    private final PeerClient peers;
    private final Supplier<ClusterView> surveys;
    private final Supplier<NodeStatus> own;
    private final BooleanSupplier stopping;
    private final BootstrapDecision formation = new BootstrapDecision();
    private volatile boolean founding;
    private String lastWait = "";

    ClusterBootstrap(
            NodeFolder folder,
            PeerClient peers,
            Supplier<ClusterView> surveys,
            Supplier<NodeStatus> own,
            BooleanSupplier stopping) {
        this.folder = folder;
        this.incoming = new SnapshotInstaller(folder);
        this.peers = peers;
        this.surveys = surveys;
        this.own = own;
        this.stopping = stopping;
    }

    boolean isFounding() {
        return founding;
    }

    /** Tries once, and says whether there is now a store to open. A single broker's store ends at that sequence. */
    boolean form(long singleSequence) throws IOException {
        BootstrapDecision.Step step = formation.decide(surveys.get(), System.nanoTime());
        if (step instanceof BootstrapDecision.Wait wait) {
            explain("This node is not in a cluster yet: " + wait.why());
            return false;
        }
        return step instanceof BootstrapDecision.Join join ? join(join.source()) : found(singleSequence);
    }

    /** For a member that lacks entries which the leader no longer has. Says whether there is a new store to open. */
    boolean catchUp(Consensus consensus, AppliedPosition stored) throws IOException {
        // Not the one that serves: a new leader may need this node before it can.
        NodeStatus source = surveys.get().furthest();
        return source != null
                && source.storedIndex() > stored.index()
                && copy(source, mark -> {
                    // A source that has all of the log offers its start, and then the log here must stay.
                    boolean isAhead = mark.index() > stored.index();
                    if (isAhead) {
                        incoming.accept(mark, consensus.has(mark));
                    }
                    return isAhead;
                });
    }

    /** It says so first and then looks again, so that two nodes cannot both go ahead unseen by each other. */
    private boolean found(long singleSequence) throws IOException {
        founding = true;
        if (!(formation.decide(surveys.get(), System.nanoTime()) instanceof BootstrapDecision.Found found)) {
            founding = false;
            return false;
        }
        folder.save(AppliedPosition.start(singleSequence));
        folder.save(folder.card().in(UUID.randomUUID(), found.seats()).withVote());
        LOG.info("This node founds the cluster{}", singleSequence > 0 ? ", with the data that it holds" : "");
        return true;
    }

    private boolean join(NodeStatus source) throws IOException {
        NodeIdentity theirs = source.card();
        NodeIdentity card = folder.card().in(Objects.requireNonNull(theirs.cluster()), theirs.founders());
        folder.forgetMark();
        folder.save(card);
        return copy(source, mark -> {
            if (card.isFounder()) {
                // A founder's seat is held from the log's first entry on, or it is taken anew.
                folder.save(mark.isStart() ? card.withVote() : card.withFreshId());
            }
            incoming.accept(mark, false);
            return true;
        });
    }

    private boolean copy(NodeStatus source, Acceptance acceptance) throws IOException {
        AppliedPosition mark = null;
        try (SnapshotDownload download = new SnapshotDownload(peers, own.get(), source, stopping)) {
            download.saveTo(incoming);
            mark = download.mark;
            lastWait = "";
        } catch (IOException e) {
            explain("Cannot copy the store of node " + source.node() + ": " + e.getMessage());
        }
        if (mark != null && acceptance.of(mark)) {
            return true;
        }
        incoming.discard();
        return false;
    }

    private void explain(String wait) {
        if (!wait.equals(lastWait)) {
            lastWait = wait;
            LOG.info("{}", wait);
        }
    }
}
