package io.waybill.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.config.ClusterSecret;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.grpc.RaftServerProtocolServiceGrpc;
import org.apache.ratis.thirdparty.io.grpc.Channel;
import org.apache.ratis.thirdparty.io.grpc.ClientInterceptors;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.Server;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCallHandler;
import org.apache.ratis.thirdparty.io.grpc.ServerInterceptor;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyChannelBuilder;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyServerBuilder;
import org.apache.ratis.thirdparty.io.grpc.stub.CallStreamObserver;
import org.apache.ratis.thirdparty.io.grpc.stub.MetadataUtils;
import org.apache.ratis.thirdparty.io.grpc.stub.StreamObserver;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Both checks, on real gRPC connections, with a stand-in for Ratis behind them. */
class HmacProofsTest {
    private static final ClusterSecret SECRET = new ClusterSecret("the nodes' own secret", null);
    private static final long PATIENCE_SECONDS = 30;

    private final List<Port> ports = new ArrayList<>();
    private volatile boolean open;

    @AfterEach
    void closePorts() {
        for (Port port : ports) {
            port.channel.shutdownNow();
            port.server.shutdownNow();
        }
    }

    @Test
    void nodesWithTheSameSecretAnswerEachOtherAndNeverSendIt() throws Exception {
        Port port = portWith(SECRET);

        vote(port.introduced(SECRET));

        assertThat(port.requests).hasSize(1);
        assertThat(port.headers.toString()).contains("waybill-proof").doesNotContain(SECRET.current());
    }

    @Test
    void aCallerWithNoSecretOrAnotherReachesNothing() throws Exception {
        Port port = portWith(SECRET);

        assertThatThrownBy(() -> vote(port.channel)).hasMessageContaining("requires cluster.secret");
        assertThatThrownBy(() -> vote(port.introduced(new ClusterSecret("another", null))))
                .hasMessageContaining("another cluster.secret");
        assertThat(new Appends(port.channel).send().next()).isEqualTo(Status.Code.UNAUTHENTICATED);
        assertThat(port.requests).isEmpty();
    }

    @Test
    void aProofIsGoodForOneCallToOneProcess() throws Exception {
        Port port = portWith(SECRET);
        vote(port.introduced(SECRET));
        Metadata recorded = port.headers.get(port.headers.size() - 1);
        Channel again = ClientInterceptors.intercept(port.channel, MetadataUtils.newAttachHeadersInterceptor(recorded));

        assertThatThrownBy(() -> vote(again)).hasMessageContaining("a new proof");
        port.check = new ServerAuthInterceptor(new HmacProofs(SECRET), port.address, () -> false);
        assertThatThrownBy(() -> vote(again)).hasMessageContaining("a new proof");
        assertThat(port.requests).hasSize(1);
    }

    @Test
    void aProofForOneAddressIsRefusedByTheNodeOfAnother() throws Exception {
        Port port = new Port(address -> new ServerAuthInterceptor(new HmacProofs(SECRET), "127.0.0.1:1", () -> false));

        assertThatThrownBy(() -> vote(port.introduced(SECRET))).hasMessageContaining("has the address 127.0.0.1:1");
    }

    @Test
    void aProofStaysSpentWhileChallengesChange() {
        Challenges challenges = new Challenges();
        String first = challenges.current();
        assertThat(challenges.spend(first, "recorded")).isTrue();

        for (int call = 0; call < 3 * Challenges.MAX_CALLS_PER_CHALLENGE; call++) {
            String known = challenges.current();
            assertThat(challenges.spend(known, "a" + call)).isTrue();
            assertThat(challenges.spend(known, "b" + call)).isTrue();
            assertThat(challenges.spend(first, "recorded")).isFalse();
        }
    }

    @Test
    void aPortWithoutTheSecretIsNotBelievedAndGetsNoEntries() throws Exception {
        Port port = new Port(address -> null);
        Channel channel = port.introduced(SECRET);

        assertThatThrownBy(() -> vote(channel)).hasMessageContaining("does not prove cluster.secret");
        Appends appends = new Appends(channel);
        assertThat(appends.requests.isReady()).isFalse();
        assertThat(appends.send().next()).isEqualTo(Status.Code.UNAUTHENTICATED);
        assertThat(port.requests).noneMatch(AppendEntriesRequestProto.class::isInstance);
    }

    @Test
    void aNodeWithAPreviousSecretWorksWithNodesThatHaveEither() throws Exception {
        ClusterSecret both = new ClusterSecret("the next", SECRET.current());
        ClusterSecret next = new ClusterSecret("the next", null);

        for (ClusterSecret other : List.of(SECRET, both, next)) {
            vote(portWith(both).introduced(other));
            vote(portWith(other).introduced(both));
        }
        assertThatThrownBy(() -> vote(portWith(next).introduced(SECRET))).hasMessageContaining("another");
    }

    @Test
    void streamsWithoutAProofEndWhenThePortCloses() throws Exception {
        open = true;
        List<Appends> streams = List.of(
                new Appends(portWith(SECRET).channel), new Appends(new Port(address -> null).introduced(SECRET)));
        for (Appends stream : streams) {
            assertThat(stream.send().next()).isInstanceOf(AppendEntriesReplyProto.class);
        }

        open = false;

        for (Appends stream : streams) {
            assertThat(stream.send().next()).isEqualTo(Status.Code.UNAUTHENTICATED);
        }
        assertThat(ports)
                .allSatisfy(port -> assertThat(port.requests)
                        .filteredOn(AppendEntriesRequestProto.class::isInstance)
                        .hasSize(1));
    }

    private Port portWith(ClusterSecret secret) throws IOException {
        return new Port(address -> new ServerAuthInterceptor(new HmacProofs(secret), address, () -> open));
    }

    private static void vote(Channel channel) {
        var unused = RaftServerProtocolServiceGrpc.newBlockingStub(channel)
                .withDeadlineAfter(PATIENCE_SECONDS, TimeUnit.SECONDS)
                .requestVote(RequestVoteRequestProto.getDefaultInstance());
    }

    private static final class Appends implements StreamObserver<AppendEntriesReplyProto> {
        final CallStreamObserver<AppendEntriesRequestProto> requests;
        private final BlockingQueue<Object> heard = new LinkedBlockingQueue<>();

        Appends(Channel channel) {
            requests = (CallStreamObserver<AppendEntriesRequestProto>)
                    RaftServerProtocolServiceGrpc.newStub(channel).appendEntries(this);
        }

        Appends send() {
            requests.onNext(AppendEntriesRequestProto.getDefaultInstance());
            return this;
        }

        /** An answer, or the code with which the stream ended. */
        Object next() throws InterruptedException {
            return heard.poll(PATIENCE_SECONDS, TimeUnit.SECONDS);
        }

        @Override
        public void onNext(AppendEntriesReplyProto answer) {
            heard.add(answer);
        }

        @Override
        public void onError(Throwable failure) {
            heard.add(Status.fromThrowable(failure).getCode());
        }

        @Override
        public void onCompleted() {}
    }

    private final class Port extends RaftServerProtocolServiceGrpc.RaftServerProtocolServiceImplBase
            implements ServerInterceptor {
        final List<Object> requests = new CopyOnWriteArrayList<>();
        final List<Metadata> headers = new CopyOnWriteArrayList<>();
        final Server server;
        final String address;
        final ManagedChannel channel;
        volatile ServerAuthInterceptor check;

        Port(Function<String, ServerAuthInterceptor> checkAt) throws IOException {
            server = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                    .addService(this)
                    .intercept(this)
                    .build()
                    .start();
            address = "127.0.0.1:" + server.getPort();
            check = checkAt.apply(address);
            channel = NettyChannelBuilder.forTarget(address)
                    .proxyDetector(unused -> null)
                    .usePlaintext()
                    .build();
            ports.add(this);
        }

        /** The channel of a node that has called once, and so has the challenge if it can get one. */
        Channel introduced(ClusterSecret secret) {
            Channel checked = ClientInterceptors.intercept(
                    channel, new ClientAuthInterceptor(new HmacProofs(secret), () -> open));
            try {
                vote(checked);
            } catch (RuntimeException refused) {
                assertThat(Status.fromThrowable(refused).getCode()).isEqualTo(Status.Code.UNAUTHENTICATED);
            }
            return checked;
        }

        @Override
        public <Q, R> ServerCall.Listener<Q> interceptCall(
                ServerCall<Q, R> call, Metadata given, ServerCallHandler<Q, R> next) {
            headers.add(given);
            return check == null ? next.startCall(call, given) : check.interceptCall(call, given, next);
        }

        @Override
        public void requestVote(RequestVoteRequestProto request, StreamObserver<RequestVoteReplyProto> answers) {
            requests.add(request);
            answers.onNext(RequestVoteReplyProto.getDefaultInstance());
            answers.onCompleted();
        }

        @Override
        public StreamObserver<AppendEntriesRequestProto> appendEntries(
                StreamObserver<AppendEntriesReplyProto> answers) {
            return new StreamObserver<>() {
                @Override
                public void onNext(AppendEntriesRequestProto request) {
                    requests.add(request);
                    answers.onNext(AppendEntriesReplyProto.getDefaultInstance());
                }

                @Override
                public void onError(Throwable failure) {}

                @Override
                public void onCompleted() {}
            };
        }
    }
}
