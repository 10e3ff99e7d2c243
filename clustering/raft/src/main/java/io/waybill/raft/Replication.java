package io.waybill.raft;

import io.waybill.cluster.NodeEnvironment;
import io.waybill.cluster.Replica;
import io.waybill.store.RecordSource;
import io.waybill.store.format.DamagedStoreException;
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

    /** An attempt to lead. Once {@code index} is committed, so is all that earlier leaders will ever have written. */
    private record Candidacy(long epoch, long term, CompletableFuture<Long> index) {}

    private final NodeEnvironment environment;
    private final NodeFolder folder;
    private final RecordSource peers;
    private final long electionTimeoutMs;
    private final Runnable changed;
    private volatile AppliedIndex appliedIndex = new AppliedIndex(AppliedPosition.start(0));
    private volatile @Nullable Replica replica;
    private volatile boolean serving;
    private @Nullable LogFollower follower;
    private @Nullable Candidacy candidacy;
    private int stepsUnheard;
    private volatile @Nullable LeaderLog epoch;

    Replication(
            NodeEnvironment environment,
            NodeFolder folder,
            RecordSource peers,
            long electionTimeoutMs,
            Runnable changed) {
        this.folder = folder;
        this.peers = peers;
        this.electionTimeoutMs = electionTimeoutMs;
        this.environment = environment;
        this.changed = changed;
    }

    AppliedIndex appliedIndex() {
        return appliedIndex;
    }

    boolean isServing() {
        LeaderLog current = epoch;
        return serving && current != null && !current.isOver();
    }

    /** Any thread may ask. */
    Replica replica() throws IOException {
        Replica current = replica;
        if (current == null) {
            throw new IOException("its store is being opened");
        }
        return current;
    }

    /** Opens the store, which has at least what the position says, and returns its last record. */
    long open(AppliedPosition saved) throws IOException {
        appliedIndex = new AppliedIndex(saved);
        return reopen();
    }

    void step(Consensus consensus) throws IOException {
        if (epoch != null) {
            if (epoch.isOver() || !consensus.leadsIn(Objects.requireNonNull(candidacy).term) || isCutOff(consensus)) {
                stepDown();
            }
            return;
        }
        boolean decided = candidacy != null && candidacy.index.isDone();
        if (candidacy != null && (!consensus.leadsIn(candidacy.term) || candidacy.index.isCompletedExceptionally())) {
            candidacy = null;
        } else if (candidacy == null && consensus.leads()) {
            long id = ThreadLocalRandom.current().nextLong();
            candidacy = new Candidacy(id, consensus.term(), consensus.submit(RaftEntry.begin(id)));
            var unused = candidacy.index.thenRun(changed);
        }
        Objects.requireNonNull(follower).follow(consensus);
        if (decided && candidacy != null && follower.hasPassed(candidacy.index.join())) {
            lead(consensus, candidacy);
        }
    }

    /** Sends a leader's clients away in good order. */
    void retire() {
        serving = false;
        if (epoch != null) {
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
        candidacy = null;
        if (epoch != null) {
            epoch.end();
            epoch = null;
        }
        Replica closing = replica;
        replica = null;
        follower = null;
        if (closing != null) {
            closing.close();
        }
    }

    /**
     * Ratis looks late, and not at all while a node joins. Steps are counted rather than time, so that a leader that
     * was itself paused gives the others a chance to answer.
     */
    private boolean isCutOff(Consensus consensus) {
        stepsUnheard = consensus.hearsMajority(electionTimeoutMs) ? 0 : stepsUnheard + 1;
        return stepsUnheard * NodeLoop.STEP_MS > electionTimeoutMs;
    }

    private long reopen() throws IOException {
        Replica opened = environment.replicas().open(folder::format, peers);
        replica = opened;
        // A single broker's store, or a copy, brings its format along.
        folder.raiseFormat(opened.format());
        if (opened.recoveredSequence() < appliedIndex.stored().sequence()) {
            throw new DamagedStoreException(
                    environment.dataFolder().toString(),
                    "ends at record " + opened.recoveredSequence() + ", and once had "
                            + appliedIndex.stored().sequence());
        }
        follower = new LogFollower(opened, appliedIndex);
        return opened.recoveredSequence();
    }

    private void lead(Consensus consensus, Candidacy won) throws IOException {
        LeaderLog begun = new LeaderLog(consensus, Objects.requireNonNull(replica), appliedIndex, won.epoch, won.term);
        epoch = begun;
        stepsUnheard = 0;
        follower = null;
        NodeThread.start("waybill-replicate", begun::run, environment.failed());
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
