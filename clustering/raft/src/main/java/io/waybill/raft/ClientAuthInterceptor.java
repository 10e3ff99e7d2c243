package io.waybill.raft;

import io.waybill.config.ClusterConfig;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.ratis.proto.grpc.RaftServerProtocolServiceGrpc;
import org.apache.ratis.thirdparty.com.google.common.cache.CacheBuilder;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.Channel;
import org.apache.ratis.thirdparty.io.grpc.ClientCall;
import org.apache.ratis.thirdparty.io.grpc.ClientInterceptor;
import org.apache.ratis.thirdparty.io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import org.apache.ratis.thirdparty.io.grpc.ForwardingClientCallListener.SimpleForwardingClientCallListener;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;
import org.apache.ratis.thirdparty.io.grpc.Status;

/**
 * Gives each of this node's calls a {@linkplain HmacProofs proof} of the secret. Until the other end has proved it too,
 * nothing that it answers is believed, and it gets no entry of the log.
 */
final class ClientAuthInterceptor implements ClientInterceptor {
    private static final int MAX_ADDRESSES = 16 * ClusterConfig.MAX_MEMBERS;
    private static final Status UNPROVED = Status.UNAUTHENTICATED.withDescription("it does not prove cluster.secret");

    /** The one request that carries messages. */
    private static final String APPEND =
            RaftServerProtocolServiceGrpc.getAppendEntriesMethod().getFullMethodName();

    private final HmacProofs proofs;
    private final BooleanSupplier open;
    private final Map<String, String> challenges = byAddress();
    private final Map<String, Boolean> lastProved = byAddress();

    /** {@code open} says whether answers without any proof are still believed. */
    ClientAuthInterceptor(HmacProofs proofs, BooleanSupplier open) {
        this.proofs = proofs;
        this.open = open;
    }

    /** Whether the last answer from there came with a proof. */
    boolean hasProved(String address) {
        return lastProved.getOrDefault(address, false);
    }

    @Override
    public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        String address = next.authority();
        return new CheckedCall<>(
                next.newCall(method, options),
                new HmacProofs.Call(
                        address,
                        method.getFullMethodName(),
                        challenges.getOrDefault(address, ""),
                        HmacProofs.random()));
    }

    private static <T> Map<String, T> byAddress() {
        return CacheBuilder.newBuilder()
                .maximumSize(MAX_ADDRESSES)
                .<String, T>build()
                .asMap();
    }

    private final class CheckedCall<Q, R> extends SimpleForwardingClientCall<Q, R> {
        private final HmacProofs.Call named;
        private volatile boolean proved;
        private volatile boolean refused;

        CheckedCall(ClientCall<Q, R> call, HmacProofs.Call named) {
            super(call);
            this.named = named;
        }

        @Override
        public void start(Listener<R> caller, Metadata headers) {
            headers.put(HmacProofs.CHALLENGE, named.challenge());
            headers.put(HmacProofs.NONCE, named.nonce());
            proofs.put(HmacProofs.Side.CALLER, named, headers);
            super.start(new Answers(caller), headers);
        }

        /** Ratis waits for this before it sends entries. */
        @Override
        public boolean isReady() {
            return maySend() && super.isReady();
        }

        @Override
        public void sendMessage(Q request) {
            if (maySend()) {
                super.sendMessage(request);
            } else {
                refuse();
            }
        }

        @Override
        public void halfClose() {
            if (!refused) {
                super.halfClose();
            }
        }

        private boolean maySend() {
            return !named.method().equals(APPEND) || isBelieved();
        }

        private boolean isBelieved() {
            return !refused && (proved || open.getAsBoolean());
        }

        private void refuse() {
            refused = true;
            cancel(UNPROVED.getDescription(), null);
        }

        private void noteChallenge(Metadata from) {
            String challenge = from.get(HmacProofs.CHALLENGE);
            if (challenge != null) {
                challenges.put(named.address(), challenge);
            }
        }

        private final class Answers extends SimpleForwardingClientCallListener<R> {
            Answers(Listener<R> caller) {
                super(caller);
            }

            @Override
            public void onHeaders(Metadata headers) {
                proved = proofs.hold(HmacProofs.Side.ANSWER, named, headers);
                lastProved.put(named.address(), proved);
                noteChallenge(headers);
                if (isBelieved()) {
                    super.onHeaders(headers);
                } else {
                    refuse();
                }
            }

            @Override
            public void onMessage(R answer) {
                if (isBelieved()) {
                    super.onMessage(answer);
                } else {
                    refuse();
                }
            }

            @Override
            public void onClose(Status status, Metadata trailers) {
                noteChallenge(trailers);
                if (isBelieved()) {
                    super.onClose(status, trailers);
                } else {
                    // Ratis acts on trailers, and even makes exceptions from them.
                    super.onClose(refused || status.isOk() ? UNPROVED : status, new Metadata());
                }
            }
        }
    }
}
