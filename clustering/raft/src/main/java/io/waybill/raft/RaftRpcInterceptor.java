package io.waybill.raft;

import java.io.IOException;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.apache.ratis.proto.RaftProtos;
import org.apache.ratis.proto.grpc.RaftServerProtocolServiceGrpc;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCallHandler;
import org.apache.ratis.thirdparty.io.grpc.ServerInterceptor;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.jspecify.annotations.Nullable;

/**
 * Stands before the node's port. It shuts out Ratis's services for clients and administrators, and whatever is meant
 * for an earlier incarnation of this node, which Ratis would answer as if it were that one. And it lets no promise out
 * before that is on disk.
 */
final class RaftRpcInterceptor implements ServerInterceptor {
    private static final Set<String> OPEN = Set.of(RaftServerProtocolServiceGrpc.SERVICE_NAME, PeerRpc.SERVICE);

    private static final Status LOG_CLOSED = Status.UNAVAILABLE.withDescription("the log is not open");
    private static final long MAX_SYNC_WAIT_NS = TimeUnit.SECONDS.toNanos(3);
    private static final long SYNC_CHECK_NS = 200_000;

    private final NodeFolder folder;
    private final ByteString ownId;
    private final Supplier<@Nullable Consensus> consensus;

    /** {@code consensus} is null while the log is being opened or closed. */
    RaftRpcInterceptor(NodeFolder folder, Supplier<@Nullable Consensus> consensus) {
        this.folder = folder;
        this.ownId = folder.identity().id().toRatis().toByteString();
        this.consensus = consensus;
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        if (!OPEN.contains(call.getMethodDescriptor().getServiceName())) {
            call.close(
                    Status.PERMISSION_DENIED.withDescription("this port is for the cluster's nodes"), new Metadata());
            return new ServerCall.Listener<>() {};
        }
        ServerCall<Q, R> answered = new SimpleForwardingServerCall<>(call) {
            @Override
            public void sendMessage(R answer) {
                makeTrue(answer);
                super.sendMessage(answer);
            }
        };
        return new RefusingListener<>(call, next.startCall(answered, headers), this::refusalOf);
    }

    /** Ratis acknowledges a resent entry at once, even while its first copy is still on the way to the disk. */
    private void makeTrue(Object answer) {
        if (answer instanceof RaftProtos.AppendEntriesReplyProto appended
                && appended.getResult() == RaftProtos.AppendEntriesReplyProto.AppendResult.SUCCESS) {
            for (long startNs = System.nanoTime(); running().syncedIndex() < appended.getMatchIndex(); ) {
                if (System.nanoTime() - startNs > MAX_SYNC_WAIT_NS) {
                    throw Status.UNAVAILABLE
                            .withDescription("the log is not synced")
                            .asRuntimeException();
                }
                LockSupport.parkNanos(SYNC_CHECK_NS);
            }
        } else if (answer instanceof RaftProtos.RequestVoteReplyProto vote
                && vote.getServerReply().getSuccess()) {
            try {
                new RatisFiles(folder).syncVote();
            } catch (IOException e) {
                throw Status.UNAVAILABLE.withCause(e).asRuntimeException();
            }
        }
    }

    private Consensus running() {
        Consensus running = consensus.get();
        if (running == null) {
            throw LOG_CLOSED.asRuntimeException();
        }
        return running;
    }

    private @Nullable Status refusalOf(Object message) {
        ByteString addressee = addresseeOf(message);
        if (addressee == null) {
            return null;
        }
        if (!addressee.equals(ownId)) {
            return Status.NOT_FOUND.withDescription("another node is at this address");
        }
        // Ratis would take entries while it is still opening its log, and then fail to start.
        return consensus.get() == null ? LOG_CLOSED : null;
    }

    /** Null for what is not Raft's. */
    private static @Nullable ByteString addresseeOf(Object message) {
        if (message instanceof RaftProtos.AppendEntriesRequestProto append) {
            return append.getServerRequest().getReplyId();
        }
        if (message instanceof RaftProtos.RequestVoteRequestProto vote) {
            return vote.getServerRequest().getReplyId();
        }
        if (message instanceof RaftProtos.InstallSnapshotRequestProto install) {
            return install.getServerRequest().getReplyId();
        }
        if (message instanceof RaftProtos.StartLeaderElectionRequestProto election) {
            return election.getServerRequest().getReplyId();
        }
        return null;
    }
}
