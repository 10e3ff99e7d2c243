package io.waybill.raft;

import io.waybill.cluster.NodeEnvironment;
import io.waybill.cluster.Replica;
import io.waybill.store.FolderImage;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the replica in step with the Raft log, as a follower or as the leader. The node's thread drives it. */
final class Replication {
    private static final Logger LOG = LoggerFactory.getLogger(Replication.class);

    /** A claim to office. Once {@code index} is committed, so is all that earlier leaders will ever have written. */
    private record Bid(long tenure, long term, CompletableFuture<Long> index) {}

    private final NodeEnvironment around;
    private final long electionTimeoutMs;
    private final Runnable changed;
    private volatile AppliedIndex marks = new AppliedIndex(AppliedPosition.start(0));
    private volatile @Nullable Replica replica;
    private volatile boolean serving;
    private @Nullable LogFollower follower;
    private @Nullable Bid bid;
    private int stepsUnheard;
    private volatile @Nullable LeaderLog tenure;

    Replication(NodeEnvironment around, long electionTimeoutMs, Runnable changed) {
        this.electionTimeoutMs = electionTimeoutMs;
        this.around = around;
        this.changed = changed;
    }

    AppliedIndex marks() {
        return marks;
    }

    boolean isServing() {
        LeaderLog current = tenure;
        return serving && current != null && !current.isOver();
    }

    FolderImage image() throws IOException {
        Replica current = replica;
        if (current == null) {
            throw new IOException("its store is being opened");
        }
        return current.image();
    }

    /** Opens the store, which has at least what the mark says, and returns its last record. */
    long open(AppliedPosition saved) throws IOException {
        marks = new AppliedIndex(saved);
        return reopen();
    }

    void step(Consensus consensus) throws IOException {
        if (tenure != null) {
            if (tenure.isOver() || !consensus.leadsIn(Objects.requireNonNull(bid).term) || isCutOff(consensus)) {
                stepDown();
            }
            return;
        }
        boolean decided = bid != null && bid.index.isDone();
        if (bid != null && (!consensus.leadsIn(bid.term) || bid.index.isCompletedExceptionally())) {
            bid = null;
        } else if (bid == null && consensus.leads()) {
            long id = ThreadLocalRandom.current().nextLong();
            bid = new Bid(id, consensus.term(), consensus.submit(RaftEntry.begin(id)));
            var unused = bid.index.thenRun(changed);
        }
        Objects.requireNonNull(follower).follow(consensus);
        if (decided && bid != null && follower.hasPassed(bid.index.join())) {
            lead(consensus, bid);
        }
    }

    /** Sends a leader's clients away in good order. */
    void retire() {
        serving = false;
        if (tenure != null) {
            Objects.requireNonNull(replica).retire();
        }
    }

    /** The state has run ahead of the log, so it is recovered from the store. */
    void stepDown() throws IOException {
        LOG.info("This node no longer leads");
        close();
        reopen();
    }

    void close() throws IOException {
        serving = false;
        bid = null;
        if (tenure != null) {
            tenure.end();
            tenure = null;
        }
        Replica closing = replica;
        replica = null;
        follower = null;
        if (closing != null) {
            closing.close();
        }
    }

    /**
     * Ratis looks late, and not at all while a node joins. Steps are counted rather than time, so that a leader that was
     * itself paused gives the others a chance to answer.
     */
    private boolean isCutOff(Consensus consensus) {
        stepsUnheard = consensus.hearsMajority(electionTimeoutMs) ? 0 : stepsUnheard + 1;
        return stepsUnheard * NodeLoop.STEP_MS > electionTimeoutMs;
    }

    private long reopen() throws IOException {
        Replica opened = around.replicas().open();
        replica = opened;
        if (opened.recoveredSequence() < marks.stored().sequence()) {
            throw new IOException(
                    "the store in " + around.dataFolder() + " ends at record " + opened.recoveredSequence()
                            + ", and once had " + marks.stored().sequence() + ". " + NodeFolder.START_AFRESH);
        }
        follower = new LogFollower(opened, marks);
        return opened.recoveredSequence();
    }

    private void lead(Consensus consensus, Bid won) throws IOException {
        LeaderLog begun = new LeaderLog(consensus, Objects.requireNonNull(replica), marks, won.tenure, won.term);
        tenure = begun;
        stepsUnheard = 0;
        follower = null;
        NodeThread.start("waybill-replicate", begun::run, around.failed());
        try {
            replica.lead(begun);
        } catch (IOException e) {
            if (!begun.isOver()) {
                throw e;
            }
            return;
        }
        serving = true;
        LOG.info("This node leads the cluster, in term {}", won.term);
    }
}
