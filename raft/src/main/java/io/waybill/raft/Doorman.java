package io.waybill.raft;

import java.util.Set;
import org.apache.ratis.proto.RaftProtos;
import org.apache.ratis.proto.grpc.RaftServerProtocolServiceGrpc;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCallHandler;
import org.apache.ratis.thirdparty.io.grpc.ServerInterceptor;
import org.apache.ratis.thirdparty.io.grpc.Status;

/**
 * Stands before the node's port. It shuts out Ratis's services for clients and administrators, and whatever is meant
 * for an earlier life of this node, which Ratis would answer as if it were that one.
 */
final class Doorman implements ServerInterceptor {
    private static final Set<String> OPEN = Set.of(RaftServerProtocolServiceGrpc.SERVICE_NAME, PeerCalls.SERVICE);

    private final ByteString ownId;

    Doorman(NodeId own) {
        ownId = own.toRatis().toByteString();
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        if (!OPEN.contains(call.getMethodDescriptor().getServiceName())) {
            call.close(
                    Status.PERMISSION_DENIED.withDescription("this port is for the cluster's nodes"), new Metadata());
            return new ServerCall.Listener<>() {};
        }
        return new SimpleForwardingServerCallListener<>(next.startCall(call, headers)) {
            private boolean refused;

            @Override
            public void onMessage(Q message) {
                if (refused) {
                    return;
                }
                refused = !addresseeOf(message).equals(ownId);
                if (refused) {
                    call.close(Status.NOT_FOUND.withDescription("another node is at this address"), new Metadata());
                } else {
                    super.onMessage(message);
                }
            }

            @Override
            public void onHalfClose() {
                if (!refused) {
                    super.onHalfClose();
                }
            }
        };
    }

    private ByteString addresseeOf(Object message) {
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
        return ownId;
    }
}
