package io.waybill.raft;

import io.waybill.cluster.NodeFailure;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RoleInfoProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.exceptions.StateMachineException;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.jspecify.annotations.Nullable;

/**
 * What Ratis takes for the state machine. It applies nothing: a {@link LogFollower} reads the committed log at its own
 * pace, and a leader has applied its records before Ratis sees them.
 */
final class RatisStateMachine extends BaseStateMachine {
    /** The leader no longer has the entries before this index. The answer never comes if the store gets replaced. */
    record SnapshotNeeded(long firstIndex, CompletableFuture<@Nullable TermIndex> answer) {}

    private record StoreAsSnapshot(AppliedPosition position) implements SnapshotInfo {
        @Override
        public TermIndex getTermIndex() {
            return position.toRatis();
        }

        @Override
        public List<FileInfo> getFiles() {
            return List.of();
        }
    }

    private static final CompletableFuture<Message> APPLIED = CompletableFuture.completedFuture(Message.EMPTY);

    private final NodeFolder folder;
    private final AppliedIndex appliedIndex;
    private final Runnable changed;
    private final Consumer<Throwable> failed;
    private volatile @Nullable SnapshotNeeded snapshotNeeded;

    // Ratis appends under its own lock.
    private @Nullable RaftEntry lastAppended;
    private long lastAppendedTerm;

    /** {@code changed} hears that the node has something to do. */
    RatisStateMachine(NodeFolder folder, AppliedIndex appliedIndex, Runnable changed, Consumer<Throwable> failed) {
        this.folder = folder;
        this.appliedIndex = appliedIndex;
        this.changed = changed;
        this.failed = failed;
        if (!appliedIndex.released().isStart()) {
            setLastAppliedTermIndex(Objects.requireNonNull(folder.position()).toRatis());
        }
    }

    @Nullable
    SnapshotNeeded takeShortfall() {
        SnapshotNeeded taken = snapshotNeeded;
        if (taken != null) {
            snapshotNeeded = null;
        }
        return taken;
    }

    /**
     * An engine's records make sense only on top of each other. So none gets into the log after one that was refused,
     * or after the node has lost the lead and won it again.
     */
    @Override
    public TransactionContext preAppendTransaction(TransactionContext transaction) throws IOException {
        RaftEntry entry =
                RaftEntry.parse(transaction.getClientRequest().getMessage().getContent());
        long term = getServer().join().getDivision(getGroupId()).getInfo().getCurrentTerm();
        if (entry.kind() != RaftEntry.Kind.BEGIN
                && (lastAppended == null || !entry.follows(lastAppended) || term != lastAppendedTerm)) {
            throw new StateMachineException("the entry's leadership is over", false);
        }
        lastAppended = entry;
        lastAppendedTerm = term;
        return transaction;
    }

    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        updateLastAppliedTermIndex(
                transaction.getLogEntry().getTerm(), transaction.getLogEntry().getIndex());
        return APPLIED;
    }

    @Override
    public @Nullable SnapshotInfo getLatestSnapshot() {
        AppliedPosition position = folder.position();
        return position == null || position.isStart() ? null : new StoreAsSnapshot(position);
    }

    @Override
    public long takeSnapshot() throws IOException {
        AppliedPosition position = appliedIndex.released();
        folder.save(position);
        return position.index();
    }

    @Override
    public CompletableFuture<@Nullable TermIndex> notifyInstallSnapshotFromLeader(RoleInfoProto role, TermIndex first) {
        SnapshotNeeded reported = new SnapshotNeeded(first.getIndex(), new CompletableFuture<>());
        snapshotNeeded = reported;
        changed.run();
        return reported.answer;
    }

    /** It comes before this node writes or acknowledges anything under that leader. */
    @Override
    public void notifyLeaderChanged(RaftGroupMemberId member, RaftPeerId leader) {
        try {
            new RatisFiles(folder).syncVote();
        } catch (IOException e) {
            notifyLogFailed(e, null);
        }
    }

    @Override
    public void notifyLeaderReady() {
        changed.run();
    }

    @Override
    public void notifyNotLeader(Collection<TransactionContext> pending) {
        changed.run();
    }

    @Override
    public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
        failed.accept(new NodeFailure(
                "the cluster's log in " + folder.log() + " cannot be written: " + RatisErrors.words(cause), cause));
    }
}
